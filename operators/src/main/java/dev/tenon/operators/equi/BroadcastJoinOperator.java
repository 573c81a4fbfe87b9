package dev.tenon.operators.equi;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.ExternalSorter;
import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.TwoPhaseOperator;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Probes a {@link SharedJoinTable} of its first input with the blocks of its second. If the table
 * overflows, the task joins its own blocks to all held rows with a {@link HashJoin}.
 */
final class BroadcastJoinOperator extends TwoPhaseOperator<KeyedBlock, Block, Block> {
  private static final long serialVersionUID = 1L;

  private final BoundJoin join;
  private final JoinStrategy strategy;

  private transient BlockOutput rows;
  private transient JoinRows results;
  private transient UnmatchedFlags.Collector flags;
  private transient @Nullable Prober prober;
  private transient @Nullable SharedJoinTable shared;
  private transient @Nullable SortedBlockCutter stretches;

  /** One way of joining the streamed blocks. */
  private interface Prober {
    void probe(Block block) throws IOException;

    default void finish() throws IOException {}
  }

  BroadcastJoinOperator(BoundJoin join, JoinStrategy strategy) {
    this.join = join;
    this.strategy = strategy;
  }

  @Override
  public void open() throws Exception {
    super.open();
    rows = new BlockOutput(join.layout().schema(), this::send);
    results = new JoinRows(join.layout(), join.how(), rows);
    flags = new UnmatchedFlags.Collector();
    RuntimeContext task = getRuntimeContext();
    shared =
        SharedJoinTable.join(
            List.of(
                task.getJobInfo().getJobId(),
                getOperatorID(),
                task.getTaskInfo().getAttemptNumber()),
            workspace());
  }

  @Override
  public void processElement1(StreamRecord<KeyedBlock> record) throws IOException {
    requireNonNull(shared).add(record.getValue());
  }

  @Override
  protected void endFirst() throws IOException {
    JoinTable table = requireNonNull(shared).complete();
    if (table == null) {
      prober = alone();
    } else if (strategy.keepsOrder() && ColumnMatcher.suits(join.layout())) {
      prober = byColumn(table);
    } else {
      prober = byRow(table);
    }
  }

  private Prober byColumn(JoinTable table) {
    JoinKey keys = join.keyOfLeftKeyColumns();
    keys.open(getRuntimeContext());
    Tally unmatched = Tally.open(getRuntimeContext(), join.name(), Tally.What.UNMATCHED_LEFT);
    ColumnMatcher matcher =
        new ColumnMatcher(
            table, join.layout(), join.how(), join.leftKeyColumns(), keys, this::send);
    return block -> unmatched.add(matcher.match(block));
  }

  private Prober byRow(JoinTable table) {
    Function<Block, KeyedBlock> keyed = keying();
    BlockMatcher matcher = new BlockMatcher(table, strategy.held(), results);
    return block -> matcher.match(keyed.apply(block), new BitSet(), true);
  }

  private Prober alone() throws IOException {
    // Each key's rows are put in order before they are held, so that matches come in order.
    ExternalSorter held = ExternalSorter.onDisk(workspace());
    KeyedBlock part;
    for (int index = 0; (part = requireNonNull(shared).overflowed(index)) != null; index++) {
      held.add(part);
    }
    HashJoin own = HashJoin.create(workspace(), strategy.held(), results, flags);
    own.hold(held.sorted());
    own.endHeld();
    if (strategy.keepsOrder() && own.hasOverflowed()) {
      stretches = new SortedBlockCutter(workspace(), join.layout().schema().width());
    }
    Function<Block, KeyedBlock> keying = keying();
    return new Prober() {
      @Override
      public void probe(Block block) throws IOException {
        KeyedBlock keyed = keying.apply(block);
        if (stretches != null) {
          stretches.begin(results.positionOf(JoinSide.LEFT, requireNonNull(keyed.rows().next())));
        }
        own.stream(keyed);
      }

      @Override
      public void finish() throws IOException {
        own.finish();
      }
    };
  }

  private Function<Block, KeyedBlock> keying() {
    JoinSide side = strategy.held().other();
    JoinKey keys = join.key(side);
    keys.open(getRuntimeContext());
    KeyedBlock.Builder builder = new KeyedBlock.Builder();
    KeyBuffer key = new KeyBuffer();
    KeyBuffer position = new KeyBuffer();
    return block -> {
      for (Block.Cursor row = block.cursor(); row.next(); ) {
        key.clear();
        keys.write(row, key);
        position.clear();
        row.appendPosition(position);
        builder.add(key, position, row.row());
      }
      return builder.take(0);
    };
  }

  @Override
  protected void processSecond(Block block) throws IOException {
    requireNonNull(prober).probe(block);
    if (strategy.keepsOrder()) {
      rows.flush();
    }
  }

  @Override
  protected void endSecond() throws IOException {
    requireNonNull(prober).finish();
    rows.flush();
    SortedBlockCutter waiting = stretches;
    stretches = null;
    if (waiting != null) {
      waiting.sendTo(rows);
    }
    results.report(getRuntimeContext(), join.name());
    requireNonNull(shared).unmatched().forEach(flags::add);
    leave();
    flags.all().forEach(block -> output.collect(UnmatchedFlags.TAG, new StreamRecord<>(block)));
  }

  private void send(Block block) {
    if (stretches == null) {
      output.collect(new StreamRecord<>(block));
    } else {
      stretches.add(block);
    }
  }

  private void leave() throws IOException {
    SharedJoinTable table = shared;
    shared = null;
    if (table != null) {
      table.leave();
    }
  }

  @Override
  protected byte[] store(Block block) {
    return block.encode();
  }

  @Override
  protected Block restore(byte[] stored) {
    return Block.decode(stored);
  }

  @Override
  public void close() throws Exception {
    leave();
    super.close();
  }
}

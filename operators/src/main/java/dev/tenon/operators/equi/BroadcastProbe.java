package dev.tenon.operators.equi;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.operators.rows.Tallies;
import java.io.Closeable;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * One task's share of a broadcast join: it probes a {@link SharedJoinTable} with its own blocks. If
 * the table overflows, it joins those to all build rows with a {@link HashJoin}.
 */
final class BroadcastProbe implements Closeable {
  /** One way of joining the probe side's blocks. */
  private interface Prober {
    void probe(Block block);

    default void finish() throws IOException {}
  }

  private final BoundJoin join;
  private final JoinStrategy strategy;
  private final JoinInput probeSide;
  private final TaskMemory memory;
  private final long heapBytes;
  private final Tallies tallies;
  private final Output<StreamRecord<Block>> output;
  private final UnmatchedFlags.Collector flags = new UnmatchedFlags.Collector();
  private final SharedJoinTable shared;
  private @Nullable Prober prober;
  private boolean closed;

  BroadcastProbe(
      BoundJoin join,
      JoinStrategy strategy,
      AbstractStreamOperator<Block> operator,
      TaskMemory memory,
      Output<StreamRecord<Block>> output) {
    RuntimeContext task = operator.getRuntimeContext();
    this.join = join;
    this.strategy = strategy;
    this.probeSide = join.input(strategy.build().other());
    this.memory = memory;
    this.heapBytes = TaskMemory.heapShare(operator) / 2;
    this.tallies = new Tallies(task);
    this.output = output;
    this.shared =
        SharedJoinTable.join(
            List.of(
                task.getJobInfo().getJobId(),
                operator.getOperatorID(),
                task.getTaskInfo().getAttemptNumber()),
            memory,
            join.input(strategy.build()).codec(!strategy.keepsOrder()));
  }

  void build(KeyedBatch batch) throws IOException {
    shared.add(batch);
  }

  void endBuild() throws IOException {
    JoinTable table = shared.complete();
    if (table == null) {
      prober = alone();
    } else {
      prober = strategy.keepsOrder() ? inOrder(table) : positioned(table);
    }
  }

  private Prober inOrder(JoinTable table) {
    OrderedProbe ordered = new OrderedProbe(join, table, tallies, this::send);
    return ordered::probe;
  }

  private Prober positioned(JoinTable table) {
    PositionedResults results = PositionedResults.to(output, join, tallies);
    Function<KeyedBatch, BitSet> matching = results.prober(probeSide.side(), table);
    HashJoin.Settler settler = results.settler(probeSide.side());
    return block -> {
      KeyedBatch batch = keyed(block);
      settler.settle(batch, matching.apply(batch));
    };
  }

  private Prober alone() throws IOException {
    SortedBlockCutter cutter =
        strategy.keepsOrder() ? new SortedBlockCutter(memory, heapBytes) : null;
    PositionedResults results =
        cutter == null
            ? PositionedResults.to(output, join, tallies)
            : new PositionedResults(join, tallies, cutter::add);
    shared.unmatched().forEach(flags::add);
    HashJoin own =
        new HashJoin(memory, heapBytes, join.input(strategy.build()), results, flags::set);
    KeyedBatch batch;
    for (int index = 0; (batch = shared.overflowed(index)) != null; index++) {
      own.build(batch);
    }
    own.endBuild();
    return new Prober() {
      @Override
      public void probe(Block block) {
        if (cutter != null) {
          cutter.begin(OrderedProbe.prefix(join, block));
        }
        own.probe(keyed(block));
      }

      @Override
      public void finish() throws IOException {
        own.finish();
        if (cutter != null) {
          cutter.sendTo(BroadcastProbe.this::send);
        }
      }
    };
  }

  private KeyedBatch keyed(Block block) {
    return probeSide.admit(block, probeSide.keyed(block), tallies);
  }

  private void send(Block block) {
    output.collect(new StreamRecord<>(block));
  }

  void probe(Block block) {
    if (block.rowCount() > 0) {
      requireNonNull(prober).probe(block);
    }
  }

  /** Sends the last results, and the flags of the build rows. */
  void finish() throws IOException {
    requireNonNull(prober).finish();
    List<UnmatchedFlags> unmatched = shared.complete() == null ? flags.all() : shared.unmatched();
    close();
    unmatched.forEach(block -> output.collect(UnmatchedFlags.TAG, new StreamRecord<>(block)));
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      shared.leave();
    }
  }
}

package dev.tenon.operators.equi;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.KeyedRows;
import dev.tenon.operators.batch.KeyedTwoPhaseOperator;
import dev.tenon.operators.batch.PositionSort;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.operators.batch.Shuffle;
import dev.tenon.operators.batch.TaskMemory;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.util.BitSet;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Wires a join in which every task is sent one side, so that the other stays where it was read.
 * Whether a row of that side stands alone is known only to all tasks together, so later steps
 * settle it.
 */
final class BroadcastJoin {
  private BroadcastJoin() {}

  static DataStream<Block> of(
      BoundJoin join, BatchTable left, BatchTable right, JoinStrategy strategy) {
    JoinSide side = strategy.held();
    DataStream<Block> inOrder = PositionSort.restore(side.of(left, right)).blocks();
    DataStream<KeyedBlock> held =
        inOrder
            .map(new Keying(join, side), KeyedBlock.TYPE)
            .name(join.name() + ": keys")
            .setParallelism(inOrder.getParallelism());
    SingleOutputStreamOperator<Block> pairs =
        TaskMemory.withMemory(
            held.broadcast()
                .connect(side.of(right, left).blocks())
                .transform(
                    join.name() + ": join", Block.TYPE, new BroadcastJoinOperator(join, strategy))
                .setParallelism(Shuffle.tasks(held)));
    DataStream<UnmatchedFlags> flags =
        pairs
            .getSideOutput(UnmatchedFlags.TAG)
            .transform(
                join.name() + ": count unmatched",
                UnmatchedFlags.TYPE,
                new Combining(join.name(), side))
            .setParallelism(1);
    if (!side.standsAlone(join.how(), true) && !side.standsAlone(join.how(), false)) {
      return pairs;
    }
    return pairs.union(
        flags
            .broadcast()
            .connect(held)
            .transform(join.name() + ": unmatched", Block.TYPE, new Settling(join, side))
            .setParallelism(held.getParallelism()));
  }

  /** Gives each held row its key, and the position by which {@link UnmatchedFlags} knows it. */
  static final class Keying extends RichMapFunction<Block, KeyedBlock> {
    private static final long serialVersionUID = 1L;

    private final JoinKey keys;

    private transient KeyedBlock.Builder builder;

    Keying(BoundJoin join, JoinSide side) {
      this.keys = join.key(side);
    }

    @Override
    public void open(OpenContext context) {
      keys.open(getRuntimeContext());
      builder = new KeyedBlock.Builder();
    }

    @Override
    public KeyedBlock map(Block block) {
      KeyBuffer key = new KeyBuffer();
      KeyBuffer position = new KeyBuffer();
      BinaryRowData noFields =
          keys.cargo() == RowKey.Cargo.POSITION ? Rows.wrap(new byte[0], 0) : null;
      int number = 0;
      for (Block.Cursor rows = block.cursor(); rows.next(); ) {
        key.clear();
        keys.write(rows, key);
        UnmatchedFlags.position(block, number++, position);
        builder.add(key, position, noFields == null ? rows.row() : noFields);
      }
      return builder.take(0);
    }
  }

  /** Combines the flags of all tasks, and counts the rows that none matched. */
  private static final class Combining extends AbstractStreamOperator<UnmatchedFlags>
      implements OneInputStreamOperator<UnmatchedFlags, UnmatchedFlags>, BoundedOneInput {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final JoinSide side;

    private transient UnmatchedFlags.Collector flags;

    Combining(String name, JoinSide side) {
      this.name = name;
      this.side = side;
    }

    @Override
    public void open() {
      flags = new UnmatchedFlags.Collector();
    }

    @Override
    public void processElement(StreamRecord<UnmatchedFlags> record) {
      flags.add(record.getValue());
    }

    @Override
    public void endInput() {
      Tally unmatched =
          Tally.open(
              getRuntimeContext(),
              name,
              side.of(Tally.What.UNMATCHED_LEFT, Tally.What.UNMATCHED_RIGHT));
      for (UnmatchedFlags block : flags.all()) {
        unmatched.add(block.rows().cardinality());
        output.collect(new StreamRecord<>(block));
      }
    }
  }

  /** Sends the held rows that stand alone in the result. */
  private static final class Settling extends KeyedTwoPhaseOperator<UnmatchedFlags, Block> {
    private static final long serialVersionUID = 1L;

    private final BoundJoin join;
    private final JoinSide side;

    private transient UnmatchedFlags.Collector flags;
    private transient BlockOutput blocks;
    private transient JoinRows results;

    Settling(BoundJoin join, JoinSide side) {
      this.join = join;
      this.side = side;
    }

    @Override
    public void open() throws Exception {
      super.open();
      flags = new UnmatchedFlags.Collector();
      blocks =
          new BlockOutput(
              join.layout().schema(), block -> output.collect(new StreamRecord<>(block)));
      results = new JoinRows(join.layout(), join.how(), blocks);
    }

    @Override
    public void processElement1(StreamRecord<UnmatchedFlags> record) {
      flags.add(record.getValue());
    }

    @Override
    protected void endFirst() {}

    @Override
    protected void processSecond(KeyedBlock block) throws IOException {
      KeyedRows rows = block.rows();
      KeyedRow row = requireNonNull(rows.next());
      BitSet unmatched = flags.of(UnmatchedFlags.blockOf(row));
      for (int number = 0; row != null; row = rows.next()) {
        results.settle(side, row, !unmatched.get(number++));
      }
      blocks.flush();
    }

    @Override
    protected void endSecond() {}
  }
}

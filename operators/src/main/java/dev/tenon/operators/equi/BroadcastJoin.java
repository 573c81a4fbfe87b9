package dev.tenon.operators.equi;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.shuffle.Shuffle;
import dev.tenon.operators.batch.sort.PositionSort;
import dev.tenon.operators.batch.spill.TwoPhaseOperator;
import dev.tenon.operators.flink.ManagedMemory;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.schemas.layout.JoinSide;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Wires a join in which every task is sent the build side, so that the other stays where it was
 * read. Whether a build row stands alone is known only to all tasks together, so later steps settle
 * it.
 */
final class BroadcastJoin {
  private final BoundJoin join;
  private final JoinStrategy strategy;
  private final JoinSide side;
  private final DataStream<KeyedBatch> build;

  BroadcastJoin(BoundJoin join, JoinStrategy strategy, BatchTable buildSide) {
    this.join = join;
    this.strategy = strategy;
    this.side = strategy.build();
    this.build =
        Shuffle.keyed(join.name(), PositionSort.restore(buildSide).blocks(), join.input(side), 0);
  }

  List<DataStream<Block>> with(DataStream<Block> probe) {
    return settled(
        build
            .broadcast()
            .connect(probe)
            .transform(
                join.name() + ": join", Block.TYPE, new BroadcastJoinOperator(join, strategy)));
  }

  List<DataStream<Block>> with(Scan probe) {
    return settled(
        build
            .broadcast()
            .transform(
                join.name() + ": join",
                Block.TYPE,
                new ScanningJoinOperator(join, strategy, probe)));
  }

  private List<DataStream<Block>> settled(SingleOutputStreamOperator<Block> pairs) {
    DataStream<UnmatchedFlags> flags =
        ManagedMemory.declare(pairs.setParallelism(Shuffle.tasks(build)))
            .getSideOutput(UnmatchedFlags.TAG)
            .transform(
                join.name() + ": count unmatched",
                UnmatchedFlags.TYPE,
                new Combining(join.input(side)))
            .setParallelism(1);
    if (!side.standsAlone(join.how(), true) && !side.standsAlone(join.how(), false)) {
      return List.of(pairs);
    }
    return List.of(
        pairs,
        flags
            .broadcast()
            .connect(build)
            .transform(join.name() + ": unmatched", Block.TYPE, new Settling(join, side))
            .setParallelism(build.getParallelism()));
  }

  /** Combines the flags of all tasks, and counts the rows that none matched. */
  private static final class Combining extends AbstractStreamOperator<UnmatchedFlags>
      implements OneInputStreamOperator<UnmatchedFlags, UnmatchedFlags>, BoundedOneInput {
    private static final long serialVersionUID = 1L;

    private final JoinInput input;
    private transient UnmatchedFlags.Collector flags;

    Combining(JoinInput input) {
      this.input = input;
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
      Tallies tallies = new Tallies(getRuntimeContext());
      for (UnmatchedFlags block : flags.all()) {
        input.countUnmatched(block.rows(), tallies);
        output.collect(new StreamRecord<>(block));
      }
    }
  }

  /** Sends the build rows that stand alone in the result. */
  private static final class Settling extends TwoPhaseOperator<UnmatchedFlags, KeyedBatch, Block> {
    private static final long serialVersionUID = 1L;

    private final BoundJoin join;
    private final JoinSide side;
    private transient UnmatchedFlags.Collector flags;
    private transient PositionedResults results;

    Settling(BoundJoin join, JoinSide side) {
      this.join = join;
      this.side = side;
    }

    @Override
    public void open() throws Exception {
      super.open();
      flags = new UnmatchedFlags.Collector();
      results = PositionedResults.to(output, join, new Tallies(getRuntimeContext()));
    }

    @Override
    public void processElement1(StreamRecord<UnmatchedFlags> record) {
      flags.add(record.getValue());
    }

    @Override
    protected void endFirst() {}

    @Override
    protected void processSecond(KeyedBatch batch) {
      byte[] block = UnmatchedFlags.blockOf(batch);
      results.sendAlone(side, UnmatchedFlags.numbered(block, batch), flags.of(block));
    }

    @Override
    protected void endSecond() {}

    @Override
    protected byte[] store(KeyedBatch batch) {
      return batch.encode();
    }

    @Override
    protected KeyedBatch restore(byte[] stored) {
      return KeyedBatch.decode(stored);
    }
  }
}

package dev.tenon.operators.equi;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.shuffle.ShuffledBatch;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.operators.batch.spill.TwoPhaseOperator;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.schemas.layout.JoinSide;
import java.io.IOException;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Drives a {@link HashJoin} of shuffled rows. Its first input is the build side. */
final class HashJoinOperator extends TwoPhaseOperator<ShuffledBatch, ShuffledBatch, Block> {
  private static final long serialVersionUID = 1L;

  private final BoundJoin join;
  private final JoinSide build;
  private transient HashJoin hashJoin;

  HashJoinOperator(BoundJoin join, JoinSide build) {
    this.join = join;
    this.build = build;
  }

  @Override
  public void open() throws Exception {
    super.open();
    PositionedResults results =
        PositionedResults.to(output, join, new Tallies(getRuntimeContext()));
    hashJoin =
        new HashJoin(
            workspace(),
            TaskMemory.heapShare(this) / 2,
            join.input(build),
            results,
            results.settler(build));
  }

  @Override
  public void processElement1(StreamRecord<ShuffledBatch> record) {
    hashJoin.build(KeyedBatch.decode(record.getValue().bytes()));
  }

  @Override
  protected void endFirst() {
    hashJoin.endBuild();
  }

  @Override
  protected void processSecond(ShuffledBatch batch) {
    hashJoin.probe(KeyedBatch.decode(batch.bytes()));
  }

  @Override
  protected void endSecond() throws IOException {
    hashJoin.finish();
  }

  @Override
  protected byte[] store(ShuffledBatch batch) {
    return batch.bytes();
  }

  @Override
  protected ShuffledBatch restore(byte[] stored) {
    return new ShuffledBatch(0, 0, stored);
  }
}

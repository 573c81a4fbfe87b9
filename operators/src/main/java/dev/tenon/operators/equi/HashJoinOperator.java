package dev.tenon.operators.equi;

import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.KeyedTwoPhaseOperator;
import dev.tenon.schemas.layout.JoinSide;
import java.io.IOException;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Drives a {@link HashJoin} of shuffled rows. Its first input is the held side, and its second the
 * streamed one.
 */
final class HashJoinOperator extends KeyedTwoPhaseOperator<KeyedBlock, Block> {
  private static final long serialVersionUID = 1L;

  private final BoundJoin join;
  private final JoinSide held;

  private transient BlockOutput rows;
  private transient JoinRows results;
  private transient HashJoin hashJoin;

  HashJoinOperator(BoundJoin join, JoinSide held) {
    this.join = join;
    this.held = held;
  }

  @Override
  public void open() throws Exception {
    super.open();
    rows =
        new BlockOutput(join.layout().schema(), block -> output.collect(new StreamRecord<>(block)));
    results = new JoinRows(join.layout(), join.how(), rows);
    hashJoin =
        HashJoin.create(
            workspace(), held, results, (row, matched) -> results.settle(held, row, matched));
  }

  @Override
  public void processElement1(StreamRecord<KeyedBlock> record) throws IOException {
    hashJoin.hold(record.getValue().rows());
  }

  @Override
  protected void endFirst() throws IOException {
    hashJoin.endHeld();
  }

  @Override
  protected void processSecond(KeyedBlock block) throws IOException {
    hashJoin.stream(block);
  }

  @Override
  protected void endSecond() throws IOException {
    hashJoin.finish();
    rows.flush();
    results.report(getRuntimeContext(), join.name());
  }
}

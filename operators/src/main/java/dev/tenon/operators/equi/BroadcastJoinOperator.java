package dev.tenon.operators.equi;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.spill.TwoPhaseOperator;
import java.io.IOException;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Drives a {@link BroadcastProbe} whose first input is the build side. */
final class BroadcastJoinOperator extends TwoPhaseOperator<KeyedBatch, Block, Block> {
  private static final long serialVersionUID = 1L;

  private final BoundJoin join;
  private final JoinStrategy strategy;
  private transient @Nullable BroadcastProbe probe;

  BroadcastJoinOperator(BoundJoin join, JoinStrategy strategy) {
    this.join = join;
    this.strategy = strategy;
  }

  @Override
  public void open() throws Exception {
    super.open();
    probe = new BroadcastProbe(join, strategy, this, workspace(), output);
  }

  @Override
  public void processElement1(StreamRecord<KeyedBatch> record) throws IOException {
    requireNonNull(probe).build(record.getValue());
  }

  @Override
  protected void endFirst() throws IOException {
    requireNonNull(probe).endBuild();
  }

  @Override
  protected void processSecond(Block block) {
    requireNonNull(probe).probe(block);
  }

  @Override
  protected void endSecond() throws IOException {
    requireNonNull(probe).finish();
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
    IOUtils.closeAll(probe, super::close);
  }
}

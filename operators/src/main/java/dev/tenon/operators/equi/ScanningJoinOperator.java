package dev.tenon.operators.equi;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.operators.rows.Tallies;
import java.io.IOException;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Drives a {@link BroadcastProbe} whose input is the build side. Once that has ended, each task
 * reads some pieces of the probe side itself, so no probe row waits or crosses between tasks.
 */
final class ScanningJoinOperator extends AbstractStreamOperator<Block>
    implements OneInputStreamOperator<KeyedBatch, Block>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final BoundJoin join;
  private final JoinStrategy strategy;
  private final Scan scan;
  private transient @Nullable TaskMemory memory;
  private transient @Nullable BroadcastProbe probe;

  ScanningJoinOperator(BoundJoin join, JoinStrategy strategy, Scan scan) {
    this.join = join;
    this.strategy = strategy;
    this.scan = scan;
  }

  @Override
  public void open() throws Exception {
    super.open();
    memory = TaskMemory.of(this);
    probe = new BroadcastProbe(join, strategy, this, memory, output);
  }

  @Override
  public void processElement(StreamRecord<KeyedBatch> record) throws IOException {
    requireNonNull(probe).build(record.getValue());
  }

  @Override
  public void endInput() throws IOException {
    BroadcastProbe joining = requireNonNull(probe);
    joining.endBuild();
    Tallies tallies = new Tallies(getRuntimeContext());
    TaskInfo task = getRuntimeContext().getTaskInfo();
    for (int piece = task.getIndexOfThisSubtask();
        piece < scan.pieceCount();
        piece += task.getNumberOfParallelSubtasks()) {
      try (Scan.Reader reader = scan.open(piece)) {
        for (Block block; (block = reader.next()) != null; ) {
          BlockOutput.checkCancelled();
          joining.probe(block);
        }
        reader.count(tallies);
      }
    }
    joining.finish();
    requireNonNull(memory).close();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(probe, memory, super::close);
  }
}

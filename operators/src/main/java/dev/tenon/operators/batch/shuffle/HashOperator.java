package dev.tenon.operators.batch.shuffle;

import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.spill.TaskMemory;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Puts each row in the bucket of its key's hash. Rows without a key are spread evenly. */
final class HashOperator extends AbstractStreamOperator<ShuffledBatch>
    implements OneInputStreamOperator<KeyedBatch, ShuffledBatch>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final int buckets;
  private transient Scatter scatter;

  HashOperator(int buckets) {
    this.buckets = buckets;
  }

  @Override
  public void open() {
    scatter =
        new Scatter(
            buckets,
            (key, row) ->
                key.isAbsent(row)
                    ? row % buckets
                    : (int) (((key.hash(row) >>> 32) * buckets) >>> 32),
            TaskMemory.heapShare(this) / 2,
            batch -> output.collect(new StreamRecord<>(batch)));
  }

  @Override
  public void processElement(StreamRecord<KeyedBatch> record) {
    scatter.add(record.getValue());
  }

  @Override
  public void endInput() {
    scatter.flush();
  }
}

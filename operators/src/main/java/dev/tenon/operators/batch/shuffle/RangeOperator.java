package dev.tenon.operators.batch.shuffle;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.operators.batch.spill.TwoPhaseOperator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Puts each row in the bucket of its key's range. Every task sees all samples, and so finds the
 * same bounds in whatever order they come.
 */
final class RangeOperator extends TwoPhaseOperator<RangeSample, KeyedBatch, ShuffledBatch> {
  private static final long serialVersionUID = 1L;

  private final int buckets;
  private transient List<RangeSample> samples;
  private transient @Nullable Scatter scatter;

  RangeOperator(int buckets) {
    this.buckets = buckets;
  }

  @Override
  public void open() throws Exception {
    super.open();
    samples = new ArrayList<>();
  }

  @Override
  public void processElement1(StreamRecord<RangeSample> record) {
    samples.add(record.getValue());
  }

  @Override
  protected void endFirst() {
    samples.sort(Comparator.comparing(RangeSample::bytes, Arrays::compareUnsigned));
    long share = samples.stream().mapToLong(RangeSample::weight).sum() / buckets + 1;
    KeyVector.Builder found = new KeyVector.Builder(buckets);
    int count = 0;
    long seen = 0;
    for (RangeSample sample : samples) {
      for (seen += sample.weight(); count < seen / share; count++) {
        found.add(sample.bytes(), 0, sample.bytes().length);
      }
    }
    samples.clear();
    scatter =
        new Scatter(
            buckets,
            new Bounds(found.vector(), count),
            TaskMemory.heapShare(this) / 2,
            batch -> output.collect(new StreamRecord<>(batch)));
  }

  /** The least key of each range but the first. */
  private record Bounds(KeyVector least, int count) implements Scatter.Buckets {
    @Override
    public int of(KeyVector key, int row) {
      int low = 0;
      for (int high = count; low < high; ) {
        int middle = (low + high) >>> 1;
        if (key.compare(row, least, middle) < 0) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      return low;
    }
  }

  @Override
  protected void processSecond(KeyedBatch batch) {
    requireNonNull(scatter).add(batch);
  }

  @Override
  protected void endSecond() {
    requireNonNull(scatter).flush();
  }

  @Override
  protected byte[] store(KeyedBatch batch) {
    return batch.encode();
  }

  @Override
  protected KeyedBatch restore(byte[] stored) {
    return KeyedBatch.decode(stored);
  }
}

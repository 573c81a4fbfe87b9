package dev.tenon.operators.batch;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Addresses each row to the task of its range. Every task sees all samples, and so finds the same
 * bounds in whatever order they come.
 */
final class RangeOperator extends KeyedTwoPhaseOperator<RangeSample, KeyedBlock> {
  private static final long serialVersionUID = 1L;

  private final int ignoredBytes;
  private final int tasks;

  private transient List<RangeSample> samples;
  private transient KeyedBlock.Builder[] builders;

  /** The least order bytes of each range but the first. */
  private transient byte[][] bounds;

  @SuppressWarnings("NullAway.Init")
  RangeOperator(int ignoredBytes, int tasks) {
    this.ignoredBytes = ignoredBytes;
    this.tasks = tasks;
  }

  @Override
  public void open() throws Exception {
    super.open();
    samples = new ArrayList<>();
    bounds = new byte[0][];
    builders = new KeyedBlock.Builder[tasks];
    Arrays.setAll(builders, task -> new KeyedBlock.Builder());
  }

  @Override
  public void processElement1(StreamRecord<RangeSample> record) {
    samples.add(record.getValue());
  }

  @Override
  protected void endFirst() {
    samples.sort(Comparator.comparing(RangeSample::bytes, Arrays::compareUnsigned));
    long share = samples.stream().mapToLong(RangeSample::weight).sum() / tasks + 1;
    List<byte[]> found = new ArrayList<>();
    long seen = 0;
    for (RangeSample sample : samples) {
      seen += sample.weight();
      while (found.size() < seen / share) {
        found.add(sample.bytes());
      }
    }
    bounds = found.toArray(byte[][]::new);
    samples.clear();
  }

  @Override
  protected void processSecond(KeyedBlock block) throws IOException {
    KeyedRows rows = block.rows();
    for (KeyedRow row = rows.next(); row != null; row = rows.next()) {
      int target = rangeOf(row);
      builders[target].add(row);
      if (builders[target].isFull()) {
        output.collect(new StreamRecord<>(builders[target].take(target)));
      }
    }
  }

  private int rangeOf(KeyedRow row) {
    int from = row.keyOffset() + ignoredBytes;
    int length = row.orderLength() - ignoredBytes;
    int low = 0;
    int high = bounds.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      byte[] bound = bounds[middle];
      int order = KeyBytes.compare(row.bytes(), from, bound, 0, Math.min(length, bound.length));
      if (order < 0 || (order == 0 && length < bound.length)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  @Override
  protected void endSecond() {
    for (int target = 0; target < tasks; target++) {
      if (!builders[target].isEmpty()) {
        output.collect(new StreamRecord<>(builders[target].take(target)));
      }
    }
  }
}

package dev.tenon.operators.batch;

import java.util.ArrayList;
import java.util.Arrays;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Picks rows at even distances, and doubles the distance whenever it has too many. */
final class SamplingOperator extends AbstractStreamOperator<RangeSample>
    implements OneInputStreamOperator<KeyedBlock, RangeSample>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final int MOST_SAMPLES = 1024;
  private static final int LONGEST_SAMPLE = 256;

  private final int ignoredBytes;
  private final ArrayList<byte[]> samples = new ArrayList<>();
  private long distance = 64;
  private long untilNext;

  SamplingOperator(int ignoredBytes) {
    this.ignoredBytes = ignoredBytes;
  }

  @Override
  public void processElement(StreamRecord<KeyedBlock> record) {
    byte[] bytes = record.getValue().bytes();
    int offset = 0;
    while (untilNext < bytes.length) {
      int end = offset + KeyedRow.size(bytes, offset);
      if (end > untilNext) {
        int from = offset + KeyedRow.HEADER + ignoredBytes;
        int length = Math.min(KeyedRow.orderLength(bytes, offset) - ignoredBytes, LONGEST_SAMPLE);
        add(Arrays.copyOfRange(bytes, from, from + length));
        untilNext += distance;
      } else {
        offset = end;
      }
    }
    untilNext -= bytes.length;
  }

  private void add(byte[] sample) {
    if (samples.size() == MOST_SAMPLES) {
      for (int i = 0; i < MOST_SAMPLES / 2; i++) {
        samples.set(i, samples.get(2 * i));
      }
      samples.subList(MOST_SAMPLES / 2, MOST_SAMPLES).clear();
      distance *= 2;
    }
    samples.add(sample);
  }

  @Override
  public void endInput() {
    for (byte[] sample : samples) {
      output.collect(new StreamRecord<>(new RangeSample(sample, distance)));
    }
  }
}

package dev.tenon.operators.batch.shuffle;

import dev.tenon.operators.batch.block.KeyedBatch;
import java.util.ArrayList;
import java.util.Arrays;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Picks rows at even distances, and doubles the distance whenever it has too many. */
final class SamplingOperator extends AbstractStreamOperator<RangeSample>
    implements OneInputStreamOperator<KeyedBatch, RangeSample>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final int MOST_SAMPLES = 4096;
  private static final int LONGEST_SAMPLE = 256;

  private final ArrayList<byte[]> samples = new ArrayList<>();
  private long distance = 64;
  private long untilNext;

  @Override
  public void processElement(StreamRecord<KeyedBatch> record) {
    KeyedBatch batch = record.getValue();
    int bytes = batch.sizeInBytes();
    for (; untilNext < bytes; untilNext += distance) {
      byte[] key = batch.key().bytes((int) (untilNext * batch.rowCount() / bytes));
      add(Arrays.copyOf(key, Math.min(key.length, LONGEST_SAMPLE)));
    }
    untilNext -= bytes;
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

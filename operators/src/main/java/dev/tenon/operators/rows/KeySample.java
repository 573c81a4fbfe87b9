package dev.tenon.operators.rows;

import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.SimpleAccumulator;
import org.apache.flink.api.common.functions.RuntimeContext;

/**
 * One key of one side of a join, to show when little or nothing matches. It is an accumulator in
 * the job's result, under {@link #left} or {@link #right}, and is empty if the side had no key.
 */
public final class KeySample implements SimpleAccumulator<String> {
  private static final long serialVersionUID = 1L;

  private String key = "";

  public static String left(String table) {
    return "tenon." + table + ".sample-left";
  }

  public static String right(String table) {
    return "tenon." + table + ".sample-right";
  }

  /** The task's sample of this name. */
  public static KeySample open(RuntimeContext context, String name) {
    KeySample sample = new KeySample();
    context.addAccumulator(name, sample);
    return sample;
  }

  public boolean isEmpty() {
    return key.isEmpty();
  }

  /** Offers a key, as {@code KeyEncoder.describe} shows it. The least of those offered is kept. */
  @Override
  public void add(String described) {
    if (key.isEmpty() || (!described.isEmpty() && described.compareTo(key) < 0)) {
      key = described;
    }
  }

  @Override
  public String getLocalValue() {
    return key;
  }

  @Override
  public void resetLocal() {
    key = "";
  }

  @Override
  public void merge(Accumulator<String, String> other) {
    add(other.getLocalValue());
  }

  @Override
  public KeySample clone() {
    KeySample copy = new KeySample();
    copy.key = key;
    return copy;
  }
}

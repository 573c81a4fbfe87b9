package dev.tenon.operators.rows;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.api.common.functions.RuntimeContext;

/** The counts of one operator, each opened when it is first added to. */
public final class Tallies {
  private final RuntimeContext context;
  private final Map<String, Tally> open = new HashMap<>();
  private final Map<String, KeySample> samples = new HashMap<>();

  public Tallies(RuntimeContext context) {
    this.context = context;
  }

  /** Offers a {@link KeySample}, unless this operator has one of that name. */
  public void sample(String name, Supplier<String> key) {
    KeySample sample = samples.computeIfAbsent(name, absent -> KeySample.open(context, name));
    if (sample.isEmpty()) {
      sample.add(key.get());
    }
  }

  public void add(String table, Tally.What what, long count) {
    open.computeIfAbsent(what.of(table), name -> Tally.open(context, table, what)).add(count);
  }
}

package dev.tenon.operators.rows;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.RuntimeContext;

/** The counts of one operator, each opened when it is first added to. */
public final class Tallies {
  private final RuntimeContext context;
  private final Map<String, Tally> open = new HashMap<>();

  public Tallies(RuntimeContext context) {
    this.context = context;
  }

  public void add(String table, Tally.What what, long count) {
    open.computeIfAbsent(what.of(table), name -> Tally.open(context, table, what)).add(count);
  }
}

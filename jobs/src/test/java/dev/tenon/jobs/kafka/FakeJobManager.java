package dev.tenon.jobs.kafka;

import dev.tenon.operators.flink.JobAggregates;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.AggregateFunction;

/** Keeps a job's global aggregates, as its JobManager would for several processes. */
public final class FakeJobManager implements JobAggregates {
  private final Map<String, Object> aggregates = new HashMap<>();

  @Override
  @SuppressWarnings("unchecked")
  public synchronized <I, A, O> O update(
      String name, I value, AggregateFunction<I, A, O> function) {
    A aggregate = (A) aggregates.computeIfAbsent(name, absent -> function.createAccumulator());
    return function.getResult(function.add(value, aggregate));
  }
}

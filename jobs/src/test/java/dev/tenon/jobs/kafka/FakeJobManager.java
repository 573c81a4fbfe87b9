package dev.tenon.jobs.kafka;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;

/** Keeps a job's global aggregates, as its JobManager would for several processes. */
public final class FakeJobManager implements GlobalAggregateManager {
  private final Map<String, Object> aggregates = new HashMap<>();

  @Override
  @SuppressWarnings("unchecked")
  public synchronized <I, A, O> O updateGlobalAggregate(
      String name, Object value, AggregateFunction<I, A, O> function) {
    A aggregate = (A) aggregates.computeIfAbsent(name, absent -> function.createAccumulator());
    return function.getResult(function.add((I) value, aggregate));
  }
}

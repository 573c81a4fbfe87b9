package dev.tenon.operators.flink;

import java.io.IOException;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/** Named values on the JobManager, through which a job's processes talk outside checkpoints. */
public interface JobAggregates {
  /**
   * Adds to a value and returns its result, in one blocking call. The argument and the result must
   * be of JDK types, since Flink's RPC knows no others.
   */
  <I, A, O> O update(String name, I added, AggregateFunction<I, A, O> function) throws IOException;

  /** Those of a task's job. */
  static JobAggregates of(RuntimeContext task) {
    return ((StreamingRuntimeContext) task).getGlobalAggregateManager()::updateGlobalAggregate;
  }
}

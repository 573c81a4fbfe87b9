package dev.tenon.operators.plan;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import java.util.Optional;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * What a planner gives a step over tables that end. Inputs come as the step's {@link Step.Reading}
 * says.
 */
public interface BatchContext {
  /** The name of the table to make. */
  String name();

  StreamExecutionEnvironment env();

  /** One input, by its place in {@link Step#inputs}. */
  BatchTable input(int index);

  /**
   * An input that the step could read for itself, if the plan may rest on a guess of its order. A
   * step that uses one does not ask for that {@link #input}.
   */
  Optional<Scan> scan(int index);

  /** All inputs in one stream. */
  BatchInputs inputs();

  /** Where the step is defined, as {@code file:line:column}; empty if it is not in a file. */
  String place();

  void warn(String message);
}

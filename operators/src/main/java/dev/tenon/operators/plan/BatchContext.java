package dev.tenon.operators.plan;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import java.util.List;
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
   * All inputs for the step to read itself, if they are files, few enough to be open together, and
   * the plan may rest on a guess of their order; otherwise none. A step that uses them asks for no
   * other input.
   */
  List<Scan> scans();

  /**
   * The first input for the step to read itself, if it is a file that nothing else reads. A step
   * that uses it does not ask for that {@link #input}.
   */
  Optional<Scan> firstAsScan();

  /** All inputs in one stream. */
  BatchInputs inputs();

  /** Where the step is defined, as {@code file:line:column}; empty if it is not in a file. */
  String place();

  void warn(String message);
}

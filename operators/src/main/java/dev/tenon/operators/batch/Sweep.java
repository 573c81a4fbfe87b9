package dev.tenon.operators.batch;

import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.common.functions.RuntimeContext;

/** What one task does with its share of the rows, once they are sorted by key and position. */
public interface Sweep extends Serializable {
  /** Called once in each task, even in one that got no rows. */
  void run(KeyedRows sorted, Task task) throws IOException;

  /**
   * What a sweep has to work with.
   *
   * @param output flushed after the sweep
   */
  record Task(BlockOutput output, RuntimeContext runtime, TaskMemory workspace) {}
}

package dev.tenon.operators.batch.sort;

import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.operators.rows.Tallies;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/** What a task does with its share of the rows, once they are sorted by their keys. */
public interface Sweep extends Serializable {
  /**
   * Takes each input's rows of some first keys. A task calls it for one share of keys after
   * another, and at least once.
   */
  void run(List<KeyedBatches> inputs, Task task) throws IOException;

  /**
   * What a sweep has to work with.
   *
   * @param output flushed after the last sweep
   */
  record Task(BlockOutput output, Tallies tallies, TaskMemory memory) {}
}

package dev.tenon.jobs.connector;

import dev.tenon.operators.batch.BatchTable;

/** One output of a batch job. Closing it drops whatever was not committed. */
@FunctionalInterface
public interface BatchWriter extends AutoCloseable {
  /** Adds the writing of a table to its job. */
  void attach(BatchTable table);

  /** Does all that can still fail once the job has succeeded. The destination stays as it is. */
  default void prepareCommit() {}

  /**
   * Whether {@link #commit} may be refused by others, and so must come ahead of those that cannot.
   */
  default boolean mayFailToCommit() {
    return false;
  }

  /**
   * Puts the rows in place. Returns false if their reader left before the end, as {@code head}
   * does.
   */
  default boolean commit() {
    return true;
  }

  @Override
  default void close() {}
}

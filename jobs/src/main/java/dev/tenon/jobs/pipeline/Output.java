package dev.tenon.jobs.pipeline;

import org.jspecify.annotations.Nullable;

/** Where a table is written. It is a plain value that its connector writes to. */
public interface Output {
  /** The name of the connector. */
  String connector();

  String table();

  /** Where it is defined, as {@code file:line:column}; empty on the command line. */
  String place();

  /** Where it goes, as a summary says it. */
  String target();

  /** What no two outputs may share, as in "the topic fills"; null if that is not known. */
  @Nullable String location();

  /** Whether a batch that fails leaves it as it was. */
  boolean isAtomic();

  /** Whether its live writer asks for the checkpoints that it needs, so that the job may rest. */
  default boolean asksForCheckpoints() {
    return false;
  }
}

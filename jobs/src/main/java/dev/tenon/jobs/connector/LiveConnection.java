package dev.tenon.jobs.connector;

import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.UpsertRule;
import dev.tenon.operators.plan.LiveForm;
import org.jspecify.annotations.Nullable;

/** Adds one connector's endless tables and its outputs to a live job. */
public interface LiveConnection {
  /**
   * A table as it is read, without its {@code where} and {@code select}.
   *
   * @param newest chooses a key's current row among its versions; null if that is the last to come
   */
  record Read(LiveForm form, @Nullable UpsertRule newest) {}

  Read read(LiveGraph graph, TableDefinition table);

  void write(LiveGraph graph, Output output, LiveTable table);
}

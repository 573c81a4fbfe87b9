package dev.tenon.jobs.sql.connector;

import dev.tenon.jobs.pipeline.Output;
import dev.tenon.schemas.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table to write through a Flink SQL connector.
 *
 * @param columns those to write, and their types there; empty for all as they are
 * @param key empty for the table's own
 */
record ConnectorTarget(
    String table, String place, ConnectorOptions options, List<Column> columns, List<String> key)
    implements Output {
  @Override
  public String connector() {
    return SqlConnector.NAME;
  }

  @Override
  public String target() {
    return "the connector " + options.connector();
  }

  @Override
  public @Nullable String location() {
    return null;
  }

  @Override
  public boolean isAtomic() {
    return false;
  }
}

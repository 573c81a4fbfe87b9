package dev.tenon.operators.live;

import dev.tenon.schemas.TableSchema;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * A table whose rows keep coming: a changing table if its schema has a key, otherwise a log. If the
 * schema has a time, the stream carries Flink watermarks and idleness for that column.
 *
 * @param name its name in the pipeline, under which it is counted
 */
public record LiveTable(String name, TableSchema schema, DataStream<Change> changes) {
  public boolean isChanging() {
    return !schema.key().isEmpty();
  }
}

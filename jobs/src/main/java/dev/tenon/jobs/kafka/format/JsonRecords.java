package dev.tenon.jobs.kafka.format;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.json.JsonRowReader;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Reads values and keys that are JSON objects. */
final class JsonRecords implements RecordReader {
  private final JsonRowReader values;
  private final JsonRowReader keys;

  JsonRecords(TableSchema table, @Nullable ZoneId zone) {
    values = new JsonRowReader(table.columns(), zone);
    keys = new JsonRowReader(RecordKeys.columns(table), zone);
  }

  @Override
  public @Nullable Object[] value(byte[] bytes) {
    return values.read(bytes);
  }

  @Override
  public @Nullable Object[] key(byte[] bytes) {
    return keys.read(bytes);
  }
}

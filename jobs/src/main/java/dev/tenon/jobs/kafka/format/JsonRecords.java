package dev.tenon.jobs.kafka.format;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.json.JsonRowReader;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Reads values and keys that are JSON objects. */
final class JsonRecords implements RecordReader {
  private final JsonRowReader values;
  private final JsonRowReader keys;

  private final boolean onlyKey;

  JsonRecords(TableSchema table, @Nullable ZoneId zone) {
    onlyKey = table.key().size() == table.width();
    values = new JsonRowReader(table.columns(), zone);
    keys = new JsonRowReader(RecordKeys.columns(table), zone);
  }

  @Override
  public @Nullable Object[] value(byte[] bytes) {
    return onlyKey ? values.read(bytes) : values.readOwn(bytes);
  }

  @Override
  public @Nullable Object[] key(byte[] bytes) {
    return keys.read(bytes);
  }
}

package dev.tenon.jobs.kafka.format;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.json.JsonRowReader;
import dev.tenon.schemas.values.RowTarget;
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
  public void value(byte[] bytes, RowTarget row) {
    if (onlyKey) {
      values.read(bytes, row);
    } else {
      values.readOwn(bytes, row);
    }
  }

  @Override
  public void key(byte[] bytes, RowTarget row) {
    keys.read(bytes, row);
  }
}

package dev.tenon.operators.live;

import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ValueReader;
import java.io.Serializable;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** What a put does to its key's row, where it does not simply replace it. */
public interface UpsertRule extends Serializable {
  /**
   * The key's row after a put, or null if the put is ignored.
   *
   * @param current null if the key has no row
   * @throws UserException if the put is a reject
   */
  byte @Nullable [] apply(byte @Nullable [] current, byte[] row);

  /** Ignores a row that is older than its key's. One without a time is older than any with one. */
  static UpsertRule newest(TableSchema schema, String time) {
    int field = schema.position(time, "take the time from");
    int width = schema.width();
    ValueReader times = new ValueReader(schema, field);
    LogicalType type = schema.column(field).type();
    return (current, row) -> {
      Object before = current == null ? null : times.read(Rows.wrap(current, width));
      Object now = times.read(Rows.wrap(row, width));
      boolean older =
          before != null
              && (now == null
                  || Times.timestamp(now, type).compareTo(Times.timestamp(before, type)) < 0);
      return older ? null : row;
    };
  }
}

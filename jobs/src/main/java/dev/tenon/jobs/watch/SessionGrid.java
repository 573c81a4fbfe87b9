package dev.tenon.jobs.watch;

import dev.tenon.jobs.session.SessionJson;
import dev.tenon.jobs.session.SessionListener;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/** Keeps a grid in step with a session's rows, in the order of their keys. */
public final class SessionGrid {
  private final LiveGrid grid;

  public SessionGrid(String title) {
    grid = new LiveGrid(title, List.of());
  }

  public LiveGrid grid() {
    return grid;
  }

  public void apply(SessionListener.RowChange change) {
    byte[] place = place(change.key());
    Map<String, @Nullable Object> row = change.row();
    if (row == null) {
      grid.remove(place);
    } else {
      grid.put(place, () -> text(row));
    }
  }

  /**
   * A key column has no type: numbers come first, by their whole part, and text settles the rest.
   */
  private static byte[] place(Map<String, @Nullable Object> key) {
    KeyBuffer place = new KeyBuffer();
    for (Object value : key.values()) {
      place.putByte(value instanceof Number ? 0 : value instanceof String ? 1 : 2);
      place.putLong(value instanceof Number number ? (long) number.doubleValue() : 0);
      KeyEncoder.put(Comparison.Domain.TEXT, StringData.fromString(String.valueOf(value)), place);
    }
    return place.toBytes();
  }

  private static Map<String, @Nullable String> text(Map<String, @Nullable Object> row) {
    Map<String, @Nullable String> cells = new LinkedHashMap<>();
    row.forEach((name, value) -> cells.put(name, SessionJson.text(value)));
    return cells;
  }
}

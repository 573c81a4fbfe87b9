package dev.tenon.jobs.watch;

import dev.tenon.jobs.session.SessionListener;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps a grid in step with a session's rows, which stay in the order in which they first came. */
public final class SessionGrid {
  private final LiveGrid grid;
  private final Map<Map<String, @Nullable Object>, byte[]> places = new HashMap<>();
  private long placed;

  public SessionGrid(String title) {
    grid = new LiveGrid(title, List.of());
  }

  public LiveGrid grid() {
    return grid;
  }

  public void apply(SessionListener.RowChange change) {
    byte[] place =
        places.computeIfAbsent(
            change.key(), key -> ByteBuffer.allocate(Long.BYTES).putLong(placed++).array());
    Map<String, @Nullable Object> row = change.row();
    if (row == null) {
      grid.remove(place);
      places.remove(change.key());
    } else {
      grid.put(place, () -> text(row));
    }
  }

  private static Map<String, @Nullable String> text(Map<String, @Nullable Object> row) {
    Map<String, @Nullable String> cells = new LinkedHashMap<>();
    row.forEach(
        (name, value) ->
            cells.put(
                name,
                value instanceof BigDecimal number && Math.abs(number.scale()) < 40
                    ? number.toPlainString()
                    : Objects.toString(value, null)));
    return cells;
  }
}

package dev.tenon.jobs.watch;

import dev.tenon.operators.live.Change;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import dev.tenon.schemas.values.ValueReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Keeps a grid in step with a table's changes. */
public final class TableGrid implements TopicFollower.Visitor {
  private final TableSchema table;
  private final LiveGrid grid;
  private final List<ValueReader> values;
  private final KeyEncoder keys;
  private final KeyBuffer key = new KeyBuffer();

  public TableGrid(String title, TableSchema table) {
    this.table = table;
    grid = new LiveGrid(title, table.names());
    values = IntStream.range(0, table.width()).mapToObj(i -> new ValueReader(table, i)).toList();
    keys = KeyEncoder.of(table, table.keyPositions());
  }

  public LiveGrid grid() {
    return grid;
  }

  @Override
  public void startOver() {
    grid.clear();
  }

  @Override
  public void visit(Change.Kind kind, BinaryRowData row, long timestamp) {
    if (table.key().isEmpty()) {
      grid.append(() -> text(row));
      return;
    }
    key.clear();
    keys.encode(row, key);
    if (kind == Change.Kind.DELETE) {
      grid.remove(key.toBytes());
    } else {
      grid.put(key.toBytes(), () -> text(row));
    }
  }

  private Map<String, @Nullable String> text(RowData row) {
    Map<String, @Nullable String> cells = new HashMap<>();
    for (int i = 0; i < values.size(); i++) {
      cells.put(table.column(i).name(), values.get(i).text(row));
    }
    return cells;
  }
}

package dev.tenon.server.table;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.Arrays;
import java.util.Locale;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * The cells of one row after another. Each is read when it is first asked for, so that all
 * orderings of a table share the work on a changed row. One thread uses an instance.
 */
public final class RowCells {
  private final Cell[] cells;
  private final BinaryRowData row;
  private long visit;

  public RowCells(TableSchema table) {
    cells = new Cell[table.width()];
    Arrays.setAll(cells, position -> new Cell(new ColumnValues(table, position)));
    row = new BinaryRowData(table.width());
  }

  /** Moves to a row, and returns this. */
  public RowCells at(byte[] bytes) {
    row.pointTo(MemorySegmentFactory.wrap(bytes), 0, bytes.length);
    visit++;
    return this;
  }

  public @Nullable String text(int column) {
    return cells[column].values.text(row);
  }

  @Nullable Object stored(int column) {
    Cell cell = cells[column];
    if (cell.storedAt != visit) {
      cell.storedAt = visit;
      cell.stored = cell.values.stored(row);
    }
    return cell.stored;
  }

  @Nullable Object value(int column) {
    Cell cell = cells[column];
    if (cell.valueAt != visit) {
      cell.valueAt = visit;
      cell.value = cell.values.value(row);
    }
    return cell.value;
  }

  @Nullable String lowerCase(int column) {
    Cell cell = cells[column];
    if (cell.lowerCaseAt != visit) {
      cell.lowerCaseAt = visit;
      String text = text(column);
      cell.lowerCase = text == null ? null : text.toLowerCase(Locale.ROOT);
    }
    return cell.lowerCase;
  }

  /** As {@link ColumnValues#putKey} makes it. It holds until the next row. */
  KeyBuffer key(int column) {
    Cell cell = cells[column];
    if (cell.keyAt != visit) {
      cell.keyAt = visit;
      cell.key.clear();
      cell.values.putKey(row, cell.key);
    }
    return cell.key;
  }

  /** Each form of a cell, and the visit for which it was made. */
  private static final class Cell {
    final ColumnValues values;
    final KeyBuffer key = new KeyBuffer();
    @Nullable Object stored;
    @Nullable Object value;
    @Nullable String lowerCase;
    long keyAt;
    long storedAt;
    long valueAt;
    long lowerCaseAt;

    Cell(ColumnValues values) {
      this.values = values;
    }
  }
}

package dev.tenon.server.table;

import dev.tenon.schemas.values.KeyBuffer;
import java.util.List;
import java.util.Objects;

/**
 * Which of a table's rows a viewer sees, and in what order. Nulls come last in either direction,
 * and the rows' own keys settle ties.
 */
public record RowQuery(List<Sort> sort, List<ColumnFilter> filters) {
  /** One column to sort by. */
  public record Sort(int column, boolean descending) {}

  boolean admits(RowCells row) {
    for (int i = 0; i < filters.size(); i++) {
      if (!filters.get(i).admits(row)) {
        return false;
      }
    }
    return true;
  }

  /** Fills the buffer with bytes whose unsigned order is the order of the rows. */
  void sortKey(RowCells row, byte[] rowKey, KeyBuffer key) {
    key.clear();
    for (int i = 0; i < sort.size(); i++) {
      KeyBuffer part = row.key(sort.get(i).column());
      int start = key.length();
      key.putBytes(part.array(), 0, part.length());
      if (sort.get(i).descending()) {
        byte[] bytes = key.array();
        for (int at = start + 1; at < key.length(); at++) {
          bytes[at] = (byte) ~bytes[at];
        }
      }
    }
    key.putBytes(rowKey, 0, rowKey.length);
  }

  /** Whether two versions of a row differ in a column that is sorted or filtered by. */
  boolean tellsApart(RowCells before, RowCells after) {
    for (int i = 0; i < sort.size() + filters.size(); i++) {
      int column = i < sort.size() ? sort.get(i).column() : filters.get(i - sort.size()).column();
      if (!Objects.deepEquals(before.stored(column), after.stored(column))) {
        return true;
      }
    }
    return false;
  }
}

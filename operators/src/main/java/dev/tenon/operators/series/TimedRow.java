package dev.tenon.operators.series;

import dev.tenon.operators.rows.RowView;
import org.apache.flink.table.data.binary.BinaryRowData;

/** A row at a point of an {@link TimeAxis}. */
public interface TimedRow {
  Object point();

  /** The row's fields, shown in a view of the right width. */
  BinaryRowData row(RowView view);

  /** Orders two rows by their points. */
  default int comparePoint(TimedRow other) {
    return TimeAxis.compare(point(), other.point());
  }

  /** Whether it ends the version before it, and itself matches nothing. */
  default boolean isDelete() {
    return false;
  }

  /** The number of the first of some sorted rows that is at or after a point, or their end. */
  static long firstFrom(Series<? extends TimedRow> rows, Object point, long guess) {
    return rows.search(row -> TimeAxis.compare(row.point(), point) >= 0, guess);
  }

  /** The number of the first of some sorted rows that is after a point, or their end. */
  static long firstAfter(Series<? extends TimedRow> rows, Object point, long guess) {
    return rows.search(row -> TimeAxis.compare(row.point(), point) > 0, guess);
  }
}

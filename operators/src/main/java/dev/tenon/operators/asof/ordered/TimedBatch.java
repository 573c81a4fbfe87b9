package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.series.PointColumn;
import dev.tenon.operators.series.TimeJoin;

/**
 * Rows with their times and the numbers of their keys.
 *
 * @param earliest the least time, or {@link Long#MAX_VALUE} if no row has one
 */
record TimedBatch(ColumnBatch rows, long[] times, int[] keys, long earliest) {
  /** Reads the batches of one side. */
  record Reader(PointColumn times, KeyColumn keys, int[] by) {
    Reader(TimeJoin.Input input, KeyNumbers numbers) {
      this(
          new PointColumn(input.schema(), input.time()),
          new KeyColumn(input, numbers),
          input.key().positions());
    }

    /** A row with a null in its key has no time either. */
    TimedBatch read(ColumnBatch rows) {
      long[] points = OrderedAsOf.points(times, rows);
      int[] numbers = keys.read(rows.select(by));
      long earliest = Long.MAX_VALUE;
      for (int i = 0; i < points.length; i++) {
        if (numbers[i] == KeyColumn.NONE) {
          points[i] = PointColumn.NONE;
        } else if (points[i] != PointColumn.NONE) {
          earliest = Math.min(earliest, points[i]);
        }
      }
      return new TimedBatch(rows, points, numbers, earliest);
    }
  }

  int size() {
    return times.length;
  }

  /** The key and time of the first row that has them, as a message shows them; otherwise empty. */
  String describeFirst(TimeJoin.Input side) {
    for (int row = 0; row < size(); row++) {
      if (times[row] != PointColumn.NONE) {
        return side.describe(rows, row);
      }
    }
    return "";
  }

  /** How many of some rows cannot match. */
  int nulls(int from, int to) {
    int nulls = 0;
    for (int i = from; i < to; i++) {
      nulls += times[i] == PointColumn.NONE ? 1 : 0;
    }
    return nulls;
  }
}

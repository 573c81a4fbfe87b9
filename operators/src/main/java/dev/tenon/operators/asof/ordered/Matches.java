package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.layout.JoinLayout;
import java.util.ArrayList;
import java.util.List;

/**
 * Left rows beside the last right rows that were found for them, before any tolerance.
 *
 * @param right a row for each left row, all null where none was found
 * @param times the time of each of those, or {@link PointColumn#NONE}
 */
record Matches(ColumnBatch left, ColumnBatch right, long[] times) {
  /** As one batch, in which they travel to the step that settles them. */
  ColumnBatch packed() {
    List<ColumnVector> vectors = new ArrayList<>(left.vectors());
    vectors.addAll(right.vectors());
    vectors.add(
        new ColumnVector(
            FieldStorage.IN_SLOT, times, null, ColumnVector.NO_NANOS, ColumnVector.NO_HEAP));
    return new ColumnBatch(times.length, vectors);
  }

  static Matches unpack(ColumnBatch packed, int leftWidth) {
    List<ColumnVector> vectors = packed.vectors();
    int last = vectors.size() - 1;
    return new Matches(
        new ColumnBatch(packed.rowCount(), vectors.subList(0, leftWidth)),
        new ColumnBatch(packed.rowCount(), vectors.subList(leftWidth, last)),
        vectors.get(last).slots());
  }

  /** The rows of the result. It counts those that are unmatched. */
  ColumnBatch joined(OrderedAsOf join, long[] leftTimes, Tallies tallies) {
    int[] leftRows = new int[times.length];
    int[] rightRows = new int[times.length];
    int count = 0;
    int unmatched = 0;
    for (int row = 0; row < times.length; row++) {
      boolean found = times[row] != PointColumn.NONE;
      boolean matched = found && join.reaches(leftTimes[row], times[row]);
      unmatched += matched ? 0 : 1;
      if (matched || join.keepsUnmatched()) {
        leftRows[count] = row;
        rightRows[count++] = found && !matched ? -1 : row;
      }
    }
    tallies.add(join.name(), Tally.What.UNMATCHED_LEFT, unmatched);
    ColumnBatch ofLeft = left.gather(leftRows, count);
    ColumnBatch ofRight = right.gather(rightRows, count);
    return new ColumnBatch(
        count,
        join.layout().origins().stream()
            .map(
                origin ->
                    origin.left() != JoinLayout.Origin.NONE
                        ? ofLeft.vector(origin.left())
                        : ofRight.vector(origin.right()))
            .toList());
  }
}

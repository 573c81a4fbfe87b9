package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.series.PointColumn;
import java.util.ArrayList;
import java.util.List;

/**
 * Left rows beside the last right rows that were found for them at each offset, before any
 * tolerance.
 */
record Matches(ColumnBatch left, List<Found> found) {
  /**
   * The matches at one offset.
   *
   * @param right the shown columns, with a row for each left row, all null where none was found
   * @param times the time of each of those, or {@link PointColumn#NONE}
   */
  record Found(ColumnBatch right, long[] times) {}

  /** As one batch, in which they travel to the step that settles them. */
  ColumnBatch packed() {
    List<ColumnVector> vectors = new ArrayList<>(left.vectors());
    for (Found each : found) {
      vectors.addAll(each.right.vectors());
      vectors.add(ColumnVector.ofNumbers(each.times));
    }
    return new ColumnBatch(left.rowCount(), vectors);
  }

  static Matches unpack(ColumnBatch packed, OrderedAsOf join) {
    List<ColumnVector> vectors = packed.vectors();
    int leftWidth = join.left().schema().width();
    int rightWidth = (vectors.size() - leftWidth) / join.offsets().size() - 1;
    List<Found> found = new ArrayList<>();
    for (int at = leftWidth; at < vectors.size(); at += rightWidth + 1) {
      found.add(
          new Found(
              new ColumnBatch(packed.rowCount(), vectors.subList(at, at + rightWidth)),
              vectors.get(at + rightWidth).slots()));
    }
    return new Matches(new ColumnBatch(packed.rowCount(), vectors.subList(0, leftWidth)), found);
  }

  /** The rows of the result. It counts those that are unmatched. */
  ColumnBatch joined(OrderedAsOf join, long[] leftTimes, Tallies tallies) {
    int[][] rightRows = new int[found.size()][leftTimes.length];
    boolean[] matched = new boolean[leftTimes.length];
    for (int match = 0; match < found.size(); match++) {
      long[] sought = join.shifted(leftTimes, match);
      long[] times = found.get(match).times;
      for (int row = 0; row < times.length; row++) {
        boolean exists = times[row] != PointColumn.NONE;
        boolean near = exists && join.reaches(sought[row], times[row]);
        matched[row] |= near;
        rightRows[match][row] = exists && !near ? -1 : row;
      }
    }
    int[] leftRows = new int[leftTimes.length];
    int count = 0;
    int unmatched = 0;
    for (int row = 0; row < leftTimes.length; row++) {
      unmatched += matched[row] ? 0 : 1;
      if (matched[row] || join.keepsUnmatched()) {
        for (int[] ofMatch : rightRows) {
          ofMatch[count] = ofMatch[row];
        }
        leftRows[count++] = row;
      }
    }
    tallies.add(join.name(), Tally.What.UNMATCHED_LEFT, unmatched);
    List<ColumnVector> vectors = new ArrayList<>(left.gather(leftRows, count).vectors());
    for (int match = 0; match < found.size(); match++) {
      vectors.addAll(found.get(match).right.gather(rightRows[match], count).vectors());
    }
    return new ColumnBatch(count, vectors);
  }
}

package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.series.PointColumn;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * One task's share of the join. Its left rows start with the first of piece {@code leftPiece} that
 * is at or after {@code start}, or else with the next piece, and end where those of the next range
 * start. It reads the right from piece {@code rightPiece} on, as far as those rows need.
 *
 * @param horizon a time that no right row before its first piece is taken to be later than. A match
 *     from then on needs no word from earlier ranges
 */
record TimeRange(long start, int leftPiece, int rightPiece, long horizon) implements Serializable {
  static final TimeRange FIRST = new TimeRange(PointColumn.NONE, 0, 0, PointColumn.NONE);

  /**
   * Cuts two inputs into ranges of about equal work by the first blocks of a few pieces, or returns
   * none if those are not in order. The result of the join does not depend on the cuts.
   */
  static List<TimeRange> cut(Samples left, Samples right, long firstOffset, int tasks) {
    Samples larger = left.pieceCount() > right.pieceCount() ? left : right;
    List<TimeRange> ranges = new ArrayList<>(List.of(FIRST));
    for (int task = 1; task < tasks; task++) {
      TimeRange last = ranges.get(ranges.size() - 1);
      int piece = (int) ((long) larger.pieceCount() * task / tasks);
      long start = larger.span(piece).latest();
      if (piece > 0 && start > last.start && start != Samples.UNKNOWN) {
        int rightPiece =
            right.lastPiece(last.rightPiece, span -> span.latest() <= start + firstOffset);
        ranges.add(
            new TimeRange(
                start,
                left.lastPiece(last.leftPiece, span -> span.earliest() < start),
                rightPiece,
                rightPiece == 0 ? PointColumn.NONE : right.span(rightPiece).latest()));
      }
    }
    return left.lookOrdered() && right.lookOrdered() ? ranges : List.of();
  }
}

package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.batch.PieceSamples;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.series.PointColumn;
import dev.tenon.operators.series.TimeJoin;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;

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

  /** Fewer rows say too little about their order. */
  private static final int FEWEST_ROWS = 32;

  /**
   * Cuts two inputs into ranges of about equal work by the first blocks of a few pieces, or returns
   * none if those are not in order. The result of the join does not depend on the cuts.
   */
  static List<TimeRange> cut(
      PieceSamples<Long> left, PieceSamples<Long> right, long firstOffset, int tasks) {
    if (!left.lookOrdered() || !right.lookOrdered()) {
      return List.of();
    }
    List<TimeRange> ranges = new ArrayList<>(List.of(FIRST));
    for (long start : PieceSamples.cuts(List.of(right, left), tasks)) {
      TimeRange last = ranges.get(ranges.size() - 1);
      int rightPiece =
          right.lastPiece(last.rightPiece, span -> span.latest() <= start + firstOffset);
      ranges.add(
          new TimeRange(
              start,
              left.lastPiece(last.leftPiece, span -> span.earliest() < start),
              rightPiece,
              rightPiece == 0 ? PointColumn.NONE : right.span(rightPiece).orElseThrow().latest()));
    }
    return left.lookOrdered() && right.lookOrdered() ? ranges : List.of();
  }

  /** A piece is known by the least and the greatest time in its first block. */
  static PieceSamples<Long> samples(Scan scan, TimeJoin.Input side) {
    PointColumn column = new PointColumn(side.schema(), side.time());
    return new PieceSamples<>(
        scan,
        Long::compare,
        block -> {
          long[] times =
              Arrays.stream(OrderedAsOf.points(column, block.columns()))
                  .filter(time -> time != PointColumn.NONE)
                  .toArray();
          int count = times.length;
          if (count == 0) {
            return Optional.empty();
          }
          boolean ordered =
              count < FEWEST_ROWS
                  || extremes(times, count - count / 4, count).getMin()
                      >= extremes(times, 0, count / 4).getMax();
          LongSummaryStatistics all = extremes(times, 0, count);
          return Optional.of(new PieceSamples.Span<>(all.getMin(), all.getMax(), ordered));
        });
  }

  private static LongSummaryStatistics extremes(long[] times, int from, int to) {
    return Arrays.stream(times, from, to).summaryStatistics();
  }
}

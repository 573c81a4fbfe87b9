package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.series.PointColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** What the first blocks of some of an input's pieces say about its order. */
final class Samples {
  /** The times of a piece whose first block has none. */
  static final long UNKNOWN = Long.MAX_VALUE;

  private static final int FEWEST_PIECES = 4;
  private static final int FEWEST_ROWS = 32;

  /** The least and the greatest time in a piece's first block. */
  record Span(long earliest, long latest) {}

  private final Scan scan;
  private final PointColumn times;
  private final Map<Integer, Span> spans = new TreeMap<>();
  private boolean disordered;

  Samples(Scan scan, OrderedInput input) {
    this.scan = scan;
    this.times = new PointColumn(input.schema(), input.time());
  }

  int pieceCount() {
    return scan.pieceCount();
  }

  Span span(int piece) {
    return spans.computeIfAbsent(piece, this::sample);
  }

  private Span sample(int piece) {
    long[] points;
    try (Scan.Reader reader = scan.open(piece)) {
      Block block = reader.next();
      points =
          block == null
              ? new long[0]
              : Arrays.stream(OrderedAsOf.points(times, block.columns()))
                  .filter(time -> time != PointColumn.NONE)
                  .toArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    int quarter = points.length / 4;
    disordered |=
        points.length >= FEWEST_ROWS
            && span(points, points.length - quarter, points.length).earliest
                < span(points, 0, quarter).latest;
    return span(points, 0, points.length);
  }

  private static Span span(long[] points, int from, int to) {
    return new Span(
        Arrays.stream(points, from, to).min().orElse(UNKNOWN),
        Arrays.stream(points, from, to).max().orElse(UNKNOWN));
  }

  /**
   * The last piece from {@code first} on whose span passes a test that only early ones do, or else
   * that first.
   */
  int lastPiece(int first, Predicate<Span> test) {
    int low = first;
    for (int high = pieceCount() - 1; low < high && !disordered; ) {
      int middle = (low + high + 1) >>> 1;
      if (test.test(span(middle))) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  boolean lookOrdered() {
    for (int i = 0; i < FEWEST_PIECES && !disordered; i++) {
      span((int) ((pieceCount() - 1L) * i / (FEWEST_PIECES - 1)));
    }
    List<Span> known = spans.values().stream().filter(span -> span.earliest != UNKNOWN).toList();
    return !disordered
        && IntStream.range(1, known.size())
            .allMatch(i -> known.get(i).latest >= known.get(i - 1).earliest);
  }
}

package dev.tenon.operators.batch;

import dev.tenon.operators.batch.block.Block;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * What the first blocks of a few of a scan's pieces say about its order, and about where to cut it
 * into ranges. A result never depends on the cuts.
 *
 * @param <K> what the rows are taken to be in order of
 */
public final class PieceSamples<K> {
  private static final int FEWEST_PIECES = 4;

  /**
   * Two keys from the start of a piece.
   *
   * @param ordered whether the rows that were seen are in order
   */
  public record Span<K>(K earliest, K latest, boolean ordered) {}

  private final Scan scan;
  private final Comparator<K> order;
  private final Function<Block, Optional<Span<K>>> sampler;
  private final Map<Integer, Optional<Span<K>>> spans = new TreeMap<>();
  private boolean disordered;

  /** The sampler gives nothing for a block in which no row has a key. */
  public PieceSamples(Scan scan, Comparator<K> order, Function<Block, Optional<Span<K>>> sampler) {
    this.scan = scan;
    this.order = order;
    this.sampler = sampler;
  }

  /** Rising keys that cut some scans into at most so many ranges of about equal work. */
  public static <K> List<K> cuts(List<PieceSamples<K>> inputs, int ranges) {
    PieceSamples<K> largest =
        Collections.max(inputs, Comparator.comparingInt(input -> input.scan.pieceCount()));
    List<K> cuts = new ArrayList<>();
    for (int range = 1; range < ranges; range++) {
      int piece = (int) ((long) largest.scan.pieceCount() * range / ranges);
      if (piece > 0) {
        largest
            .span(piece)
            .map(Span::latest)
            .filter(
                key -> cuts.isEmpty() || largest.order.compare(key, cuts.get(cuts.size() - 1)) > 0)
            .ifPresent(cuts::add);
      }
    }
    return cuts;
  }

  public Optional<Span<K>> span(int piece) {
    return spans.computeIfAbsent(piece, this::sample);
  }

  private Optional<Span<K>> sample(int piece) {
    try (Scan.Reader reader = scan.open(piece)) {
      Optional<Span<K>> span = Optional.ofNullable(reader.next()).flatMap(sampler);
      disordered |= span.isPresent() && !span.get().ordered;
      return span;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The last piece from {@code first} on whose span passes a test that only early ones do, or else
   * that first.
   */
  public int lastPiece(int first, Predicate<Span<K>> test) {
    int low = first;
    for (int high = scan.pieceCount() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (span(middle).filter(test).isPresent()) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** Judges by a few pieces, and by all that have been sampled. */
  public boolean lookOrdered() {
    for (int i = 0; i < FEWEST_PIECES && !disordered && scan.pieceCount() > 0; i++) {
      span((int) ((scan.pieceCount() - 1L) * i / (FEWEST_PIECES - 1)));
    }
    List<Span<K>> known = spans.values().stream().flatMap(Optional::stream).toList();
    return !disordered
        && IntStream.range(1, known.size())
            .allMatch(i -> order.compare(known.get(i).latest, known.get(i - 1).earliest) >= 0);
  }
}

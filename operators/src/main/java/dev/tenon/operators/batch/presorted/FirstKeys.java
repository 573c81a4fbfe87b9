package dev.tenon.operators.batch.presorted;

import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.KeyedBatch;
import dev.tenon.operators.batch.Scan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The first keys of some of an input's pieces, and whether the blocks that they start are in order.
 */
final class FirstKeys {
  private final SortedInput input;
  private final Map<Integer, Optional<byte[]>> keys = new TreeMap<>();
  private boolean disordered;

  FirstKeys(SortedInput input) {
    this.input = input;
  }

  int pieceCount() {
    return input.scan().pieceCount();
  }

  Optional<byte[]> of(int piece) {
    return keys.computeIfAbsent(piece, this::sample);
  }

  private Optional<byte[]> sample(int piece) {
    try (Scan.Reader reader = input.scan().open(piece)) {
      Block block = reader.next();
      if (block == null) {
        return Optional.empty();
      }
      KeyedBatch rows = input.keys().keyed(block.ofInput(input.number())).withoutAbsent();
      for (int row = 1; row < rows.rowCount(); row++) {
        disordered |= rows.compare(row - 1, rows, row) > 0;
      }
      return rows.rowCount() == 0 ? Optional.empty() : Optional.of(rows.key().bytes(0));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The last piece from {@code first} on that starts before a key, or else that first. */
  int lastPieceBefore(byte[] key, int first) {
    int low = first;
    for (int high = pieceCount() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (of(middle).filter(start -> Arrays.compareUnsigned(start, key) < 0).isPresent()) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  boolean lookOrdered() {
    IntStream.of(0, pieceCount() / 2, pieceCount() - 1)
        .filter(piece -> !disordered && pieceCount() > 0)
        .forEach(this::of);
    List<byte[]> known = keys.values().stream().flatMap(Optional::stream).toList();
    return !disordered
        && IntStream.range(1, known.size())
            .allMatch(i -> Arrays.compareUnsigned(known.get(i - 1), known.get(i)) <= 0);
  }
}

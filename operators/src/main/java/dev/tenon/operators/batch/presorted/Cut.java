package dev.tenon.operators.batch.presorted;

import dev.tenon.operators.batch.PieceSamples;
import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Where a range starts: in each input, at the first row of one piece that is at or after a key, or
 * else with the next piece.
 */
record Cut(byte[] key, int[] pieces) implements Serializable {
  /** The key as the one row of a vector. */
  KeyVector vector() {
    KeyVector.Builder one = new KeyVector.Builder(1);
    one.add(key, 0, key.length);
    return one.vector();
  }

  /**
   * Cuts inputs into ranges of about equal work, or returns none if their samples are not in order.
   */
  static List<Cut> of(List<SortedInput> inputs, int tasks) {
    List<PieceSamples<byte[]>> samples = inputs.stream().map(Cut::samples).toList();
    if (!samples.stream().allMatch(PieceSamples::lookOrdered)) {
      return List.of();
    }
    List<Cut> cuts = new ArrayList<>(List.of(new Cut(new byte[0], new int[inputs.size()])));
    for (byte[] key : PieceSamples.cuts(samples, tasks)) {
      int[] before = cuts.get(cuts.size() - 1).pieces;
      int[] pieces = new int[before.length];
      Arrays.setAll(
          pieces,
          input ->
              samples
                  .get(input)
                  .lastPiece(
                      before[input], span -> Arrays.compareUnsigned(span.earliest(), key) < 0));
      cuts.add(new Cut(key, pieces));
    }
    return cuts;
  }

  /** A piece is known by its first key. */
  private static PieceSamples<byte[]> samples(SortedInput input) {
    return new PieceSamples<>(
        input.scan(),
        Arrays::compareUnsigned,
        block -> {
          KeyedBatch rows = input.keys().keyed(block.ofInput(input.number())).withoutAbsent();
          if (rows.rowCount() == 0) {
            return Optional.empty();
          }
          byte[] first = rows.key().bytes(0);
          return Optional.of(
              new PieceSamples.Span<>(
                  first,
                  first,
                  IntStream.range(1, rows.rowCount())
                      .allMatch(row -> rows.compare(row - 1, rows, row) <= 0)));
        });
  }
}

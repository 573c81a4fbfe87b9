package dev.tenon.operators.batch.presorted;

import dev.tenon.operators.batch.KeyVector;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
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
    List<FirstKeys> samples = inputs.stream().map(FirstKeys::new).toList();
    if (!samples.stream().allMatch(FirstKeys::lookOrdered)) {
      return List.of();
    }
    FirstKeys largest = Collections.max(samples, Comparator.comparingInt(FirstKeys::pieceCount));
    List<Cut> cuts = new ArrayList<>(List.of(new Cut(new byte[0], new int[inputs.size()])));
    for (int task = 1; task < tasks; task++) {
      Cut last = cuts.get(cuts.size() - 1);
      int piece = (int) ((long) largest.pieceCount() * task / tasks);
      byte[] key = piece == 0 ? last.key : largest.of(piece).orElse(last.key);
      if (Arrays.compareUnsigned(key, last.key) > 0) {
        cuts.add(
            new Cut(
                key,
                IntStream.range(0, inputs.size())
                    .map(input -> samples.get(input).lastPieceBefore(key, last.pieces[input]))
                    .toArray()));
      }
    }
    return cuts;
  }
}

package dev.tenon.schemas.layout;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Where some of an input's columns go in a result.
 *
 * @param from positions in the input
 * @param to for each of them, its position in the result
 */
public record ColumnPlacement(List<Integer> from, List<Integer> to) implements Serializable {
  public ColumnPlacement {
    from = List.copyOf(from);
    to = List.copyOf(to);
  }

  /** Puts the columns next to each other, from a position on. */
  static ColumnPlacement startingAt(int first, List<Integer> from) {
    return new ColumnPlacement(from, IntStream.range(first, first + from.size()).boxed().toList());
  }
}

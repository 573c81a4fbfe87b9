package dev.tenon.operators.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.timeline.TimeTables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How far an input is from the order that a plan takes it to have. */
public enum Disorder {
  NONE,
  NEIGHBOURS_SWAPPED,
  BROKEN_IN_THE_LAST_ROW,
  SHUFFLED;

  /** Sorts rows, with those last whose key is empty or whose time is null. */
  public static <T> List<T> byKeyAndTime(
      List<T> rows, Function<T, String> key, Function<T, Long> time) {
    Predicate<T> complete = row -> !key.apply(row).isEmpty() && time.apply(row) != null;
    return Stream.concat(
            rows.stream().filter(complete).sorted(Comparator.comparing(key).thenComparing(time)),
            rows.stream().filter(complete.negate()))
        .toList();
  }

  public <T> List<T> applyTo(List<T> sorted, Random random) {
    List<T> rows = new ArrayList<>(sorted);
    switch (this) {
      case NONE -> {}
      case NEIGHBOURS_SWAPPED ->
          IntStream.range(0, rows.size() / 4)
              .forEach(i -> Collections.shuffle(rows.subList(4 * i, 4 * i + 4), random));
      case BROKEN_IN_THE_LAST_ROW -> rows.add(rows.remove(random.nextInt(rows.size() / 2)));
      case SHUFFLED -> Collections.shuffle(rows, random);
    }
    return rows;
  }

  /** How many random inputs are worth trying. */
  public int tries() {
    return this == NONE ? 10 : 2;
  }

  /**
   * The rows of a plan that rests on the order, or else of one that does not, as a run gets them.
   */
  public List<String> run(Optional<BatchTable> inOrder, Supplier<BatchTable> sorted)
      throws Exception {
    if (this == NONE) {
      return TimeTables.run(inOrder.orElseThrow());
    }
    try {
      return TimeTables.run(inOrder.orElseGet(sorted));
    } catch (RuntimeException e) {
      assertThat(e).hasRootCauseInstanceOf(WrongGuess.class);
      return TimeTables.run(sorted.get());
    }
  }
}

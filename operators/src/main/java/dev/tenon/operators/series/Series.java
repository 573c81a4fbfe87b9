package dev.tenon.operators.series;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * Numbered elements that need not fit in memory. They are added at the end and leave at either end,
 * and each keeps its number while it stays.
 */
public interface Series<E> {
  /** The number of the first element. */
  long first();

  /** The number after the last. */
  long end();

  E get(long number);

  void add(E element);

  void removeFirst();

  void removeLast();

  default boolean isEmpty() {
    return first() == end();
  }

  default void clear() {
    while (!isEmpty()) {
      removeLast();
    }
  }

  /** Copies the elements from one number up to another. */
  default List<E> between(long from, long to) {
    return LongStream.range(from, to).mapToObj(this::get).toList();
  }

  /**
   * The number of the first element that passes a test which all later ones pass too, or the end.
   * The time grows with the logarithm of its distance from a guess.
   */
  default long search(Predicate<? super E> test, long guess) {
    long low = Math.max(first(), Math.min(guess, end()));
    long high = low;
    for (long step = 1; high < end() && !test.test(get(high)); step *= 2) {
      low = high + 1;
      high = Math.min(end(), high + step);
    }
    if (high <= Math.max(first(), guess)) {
      for (long step = 1; low > first() && test.test(get(low - 1)); step *= 2) {
        high = low - 1;
        low = Math.max(first(), low - step);
      }
    }
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (test.test(get(middle))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}

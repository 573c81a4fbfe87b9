package dev.tenon.operators.series;

/**
 * Numbered elements that need not fit in memory. They are added at the end and leave at either end,
 * and each keeps its number while it stays.
 */
public interface Series<E> extends SeriesView<E> {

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
}

package dev.tenon.operators.series;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** A short series on the heap. */
public final class ListSeries<E> implements Series<E> {
  private final List<E> elements;
  private int first;

  public ListSeries(Collection<? extends E> elements) {
    this.elements = new ArrayList<>(elements);
  }

  @Override
  public long first() {
    return first;
  }

  @Override
  public long end() {
    return elements.size();
  }

  @Override
  public E get(long number) {
    return elements.get((int) number);
  }

  @Override
  public void add(E element) {
    elements.add(element);
  }

  @Override
  public void removeFirst() {
    first++;
  }

  @Override
  public void removeLast() {
    elements.remove(elements.size() - 1);
  }
}

package dev.tenon.operators.timeline.store;

import dev.tenon.operators.series.Series;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/**
 * The rows of one key in their order, in a shard's map. Each has a mark for its owner's use.
 *
 * <p>Rows that come out of order gather at the end and are merged in together before the next read,
 * which gives the rows behind them new numbers.
 */
public final class EventSeries implements Series<Event> {
  private static final int MOST_UNSORTED = 1024;

  private final StoredSeries entries;
  private final EventBuffer scratch = new EventBuffer();

  /** How many rows at the end are not yet in their places. */
  private long unsorted;

  /** No row has a later millisecond. */
  private long newest;

  EventSeries(int tag) {
    entries = new StoredSeries(tag);
  }

  void load(PagedMap map, MapKey owner, LongSupplier stored) {
    entries.load(map, owner, stored.getAsLong(), stored.getAsLong());
    unsorted = stored.getAsLong();
    newest = stored.getAsLong();
  }

  void save(EventBuffer target) {
    target.addLong(entries.first());
    target.addLong(entries.end());
    target.addLong(unsorted);
    target.addLong(newest);
  }

  @Override
  public long first() {
    return entries.first();
  }

  @Override
  public long end() {
    return entries.end();
  }

  /** A row of the caller's own, without its key. */
  @Override
  public Event get(long number) {
    sort();
    return stored(number);
  }

  private Event stored(long number) {
    return new Event().pointTo(entries.get(number), 0);
  }

  /** The mark of a row that {@link #get} gave. */
  public static int markOf(Event row) {
    return (int) EventBuffer.longAt(row.bytes(), row.end());
  }

  @Override
  public void add(Event row) {
    add(row, 0);
  }

  public void add(Event row, int mark) {
    boolean inOrder =
        unsorted == 0
            && (isEmpty() || row.millis() > newest || row.compareTo(stored(end() - 1)) >= 0);
    newest = isEmpty() ? row.millis() : Math.max(newest, row.millis());
    set(end(), row, mark);
    if (!inOrder && ++unsorted == MOST_UNSORTED) {
      sort();
    }
  }

  /** Replaces a row by one that keeps the order. */
  public void set(long number, Event row, int mark) {
    scratch.clear();
    scratch.addWithoutKey(row);
    scratch.addLong(mark);
    entries.set(number, scratch.array(), scratch.size());
  }

  @Override
  public void removeFirst() {
    sort();
    entries.removeFirst();
  }

  @Override
  public void removeLast() {
    sort();
    entries.removeLast();
  }

  private void sort() {
    if (unsorted == 0) {
      return;
    }
    long sortedEnd = end() - unsorted;
    unsorted = 0;
    List<Event> strays =
        LongStream.range(sortedEnd, end()).mapToObj(this::stored).sorted().toList();
    for (int left = strays.size(); left > 0; ) {
      Event next = strays.get(left - 1);
      long place = sortedEnd + left - 1;
      Event last = sortedEnd > first() ? stored(sortedEnd - 1) : next;
      if (last.compareTo(next) > 0) {
        next = last;
        sortedEnd--;
      } else {
        left--;
      }
      entries.set(place, next.bytes(), next.bytes().length);
    }
  }
}

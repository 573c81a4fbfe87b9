package dev.tenon.operators.timeline.store;

import dev.tenon.operators.series.Series;
import java.util.Arrays;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.TimestampData;

/**
 * What an operator keeps for one key in a shard's map: some series of rows, some queues, some
 * numbers and a note. The key's own entry has the bounds of the first two, and then the others. One
 * instance serves each key in turn.
 */
public final class KeyState {
  /** What a number is until it is set. */
  public static final long UNSET = Long.MIN_VALUE;

  private static final byte[] NO_NOTE = {};

  private final EventSeries[] series;
  private final StoredSeries[] queues;
  private final long[] numbers;
  private final EventBuffer entry = new EventBuffer();
  private final LongSupplier bounds = this::nextBound;
  private PagedMap map;
  private MapKey key;
  private byte[] note = NO_NOTE;
  private boolean isNew;
  private int at;

  @SuppressWarnings("NullAway.Init") // load comes before any other call
  public KeyState(int seriesCount, int queueCount, int numberCount) {
    series = IntStream.range(0, seriesCount).mapToObj(EventSeries::new).toArray(EventSeries[]::new);
    queues =
        IntStream.range(0, queueCount)
            .mapToObj(i -> new StoredSeries(seriesCount + i))
            .toArray(StoredSeries[]::new);
    numbers = new long[numberCount];
  }

  /** Turns to a key, whose bytes must stay as they are until it is saved. */
  public void load(Shard shard, MapKey of) throws Exception {
    map = shard.map();
    key = of;
    isNew = !map.read(key, entry);
    at = 0;
    for (EventSeries rows : series) {
      rows.load(map, key, bounds);
    }
    for (StoredSeries queue : queues) {
      queue.load(map, key, nextBound(), nextBound());
    }
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = isNew ? UNSET : nextBound();
    }
    note = at < entry.size() ? Arrays.copyOfRange(entry.array(), at, entry.size()) : NO_NOTE;
  }

  private long nextBound() {
    at += Long.BYTES;
    return isNew ? 0 : EventBuffer.longAt(entry.array(), at - Long.BYTES);
  }

  public void save() throws Exception {
    entry.clear();
    for (EventSeries rows : series) {
      rows.save(entry);
    }
    for (StoredSeries queue : queues) {
      entry.addLong(queue.first());
      entry.addLong(queue.end());
    }
    for (long number : numbers) {
      entry.addLong(number);
    }
    entry.addBytes(note, 0, note.length);
    map.put(key, entry.array(), entry.size());
  }

  /** Removes the key's entry. Its series and queues must be empty. */
  public void forget() throws Exception {
    map.remove(key);
  }

  public boolean isEmpty() {
    for (EventSeries rows : series) {
      if (!rows.isEmpty()) {
        return false;
      }
    }
    return queues.length == 0 || Stream.of(queues).allMatch(Series::isEmpty);
  }

  public MapKey key() {
    return key;
  }

  public boolean isNew() {
    return isNew;
  }

  public EventSeries series(int index) {
    return series[index];
  }

  public Series<byte[]> queue(int index) {
    return queues[index];
  }

  /** Replaces an element of a queue. */
  public void replace(int queue, long number, byte[] element) {
    queues[queue].set(number, element, element.length);
  }

  public long number(int index) {
    return numbers[index];
  }

  public void setNumber(int index, long value) {
    numbers[index] = value;
  }

  /** Whether the time in two numbers from an index on is set, and no earlier than another. */
  public boolean hasReached(int index, TimestampData other) {
    long millis = other.getMillisecond();
    return numbers[index] > millis
        || (numbers[index] == millis && numbers[index + 1] >= other.getNanoOfMillisecond());
  }

  /** Moves that time forward to another, unless it is there already. */
  public void advance(int index, TimestampData to) {
    if (!hasReached(index, to)) {
      numbers[index] = to.getMillisecond();
      numbers[index + 1] = to.getNanoOfMillisecond();
    }
  }

  /** Empty until it is set. */
  public byte[] note() {
    return note;
  }

  public void setNote(byte[] bytes) {
    note = bytes;
  }
}

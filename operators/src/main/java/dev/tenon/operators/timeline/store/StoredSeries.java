package dev.tenon.operators.timeline.store;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.series.Series;
import org.apache.flink.util.FlinkRuntimeException;

/**
 * A series in a shard's map, one entry for each element. An entry's key is the series' owner, its
 * tag and the element's number; no key is a prefix of another, so no two owners' entries meet.
 *
 * <p>One instance serves each owner in turn. The owner stores the series' two bounds.
 */
final class StoredSeries implements Series<byte[]> {
  private final int tag;
  private final MapKey entry = new MapKey();
  private byte[] key = new byte[64];
  private int numberAt;
  private PagedMap map;
  private long first;
  private long end;

  @SuppressWarnings("NullAway.Init") // load comes before any other call
  StoredSeries(int tag) {
    this.tag = tag;
  }

  void load(PagedMap from, MapKey owner, long firstNumber, long endNumber) {
    map = from;
    first = firstNumber;
    end = endNumber;
    numberAt = owner.length() + 1;
    if (key.length < numberAt + Long.BYTES) {
      key = new byte[numberAt + Long.BYTES];
    }
    owner.copyTo(key, 0);
    key[numberAt - 1] = (byte) tag;
  }

  @Override
  public long first() {
    return first;
  }

  @Override
  public long end() {
    return end;
  }

  @Override
  public byte[] get(long number) {
    try {
      return requireNonNull(map.get(entry(number)));
    } catch (Exception e) {
      throw new FlinkRuntimeException(e);
    }
  }

  /** Sets an element to the first bytes of an array. At the end, that adds one. */
  void set(long number, byte[] element, int length) {
    try {
      map.put(entry(number), element, length);
    } catch (Exception e) {
      throw new FlinkRuntimeException(e);
    }
    end = Math.max(end, number + 1);
  }

  @Override
  public void add(byte[] element) {
    set(end, element, element.length);
  }

  @Override
  public void removeFirst() {
    remove(first++);
  }

  @Override
  public void removeLast() {
    remove(--end);
  }

  private void remove(long number) {
    try {
      map.remove(entry(number));
    } catch (Exception e) {
      throw new FlinkRuntimeException(e);
    }
  }

  private MapKey entry(long number) {
    Event.LONGS.set(key, numberAt, number);
    entry.pointTo(key, 0, numberAt + Long.BYTES);
    return entry;
  }
}

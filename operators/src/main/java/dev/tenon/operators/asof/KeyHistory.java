package dev.tenon.operators.asof;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.timeline.Event;
import dev.tenon.operators.timeline.EventBuffer;
import dev.tenon.operators.timeline.PagedMap;
import java.nio.ByteBuffer;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * What the streaming join remembers of one key, as it is read from and written to a shard's map.
 *
 * <p>The key's own entry has a word of flags (with the nanoseconds of {@link #answered} above
 * them), then each part that the flags name. Each waiting left row is an entry of its own, under
 * the key and a number, so that one key's waiting rows need not fit in memory.
 */
final class KeyHistory {
  private static final int ANSWERED = 1;
  private static final int WAITING = 2;
  private static final int NEWEST = 4;
  private static final int EARLIER = 8;

  /** A left row that waits for a later right row, and the best earlier one. */
  record WaitingRow(Event left, @Nullable Event behind) {}

  AsOfRules.Carry<Event> carry = AsOfRules.Carry.empty();

  private final PagedMap map;
  private final EventBuffer scratch;
  private final byte[] key;
  private final boolean isNew;

  /** A right row at or before this time could have changed a result that has been sent. */
  private @Nullable TimestampData answered;

  private long firstWaiting;
  private long nextWaiting;

  KeyHistory(PagedMap map, byte[] key, EventBuffer scratch) throws Exception {
    this.map = map;
    this.key = key;
    this.scratch = scratch;
    byte[] stored = map.get(key);
    this.isNew = stored == null;
    if (stored != null) {
      read(stored);
    }
  }

  private void read(byte[] stored) {
    long flags = EventBuffer.longAt(stored, 0);
    int at = Long.BYTES;
    if ((flags & ANSWERED) != 0) {
      answered =
          TimestampData.fromEpochMillis(EventBuffer.longAt(stored, at), (int) (flags >>> 32));
    }
    at += Long.BYTES;
    if ((flags & WAITING) != 0) {
      firstWaiting = EventBuffer.longAt(stored, at);
      nextWaiting = EventBuffer.longAt(stored, at + Long.BYTES);
      at += 2 * Long.BYTES;
    }
    if ((flags & NEWEST) != 0) {
      Event newest = new Event(stored, at);
      carry =
          new AsOfRules.Carry<>(
              newest, (flags & EARLIER) != 0 ? new Event(stored, newest.end()) : null);
    }
  }

  void save() throws Exception {
    Event newest = carry.newest();
    Event earlier = carry.earlier();
    scratch.clear();
    scratch.addLong(
        (answered == null ? 0 : ANSWERED | (long) answered.getNanoOfMillisecond() << 32)
            | (hasWaiting() ? WAITING : 0)
            | (newest == null ? 0 : NEWEST)
            | (earlier == null ? 0 : EARLIER));
    scratch.addLong(answered == null ? 0 : answered.getMillisecond());
    if (hasWaiting()) {
      scratch.addLong(firstWaiting);
      scratch.addLong(nextWaiting);
    }
    addIfPresent(newest);
    addIfPresent(earlier);
    map.put(key, scratch.array(), scratch.size());
  }

  void forget() throws Exception {
    map.remove(key);
  }

  byte[] key() {
    return key;
  }

  boolean isNew() {
    return isNew;
  }

  boolean wasAnsweredAt(TimestampData time) {
    return answered != null && time.compareTo(answered) <= 0;
  }

  void answeredUpTo(TimestampData time) {
    if (!wasAnsweredAt(time)) {
      answered = time;
    }
  }

  boolean hasWaiting() {
    return firstWaiting < nextWaiting;
  }

  void addWaiting(WaitingRow row) throws Exception {
    scratch.clear();
    scratch.addWithoutKey(row.left());
    addIfPresent(row.behind());
    map.put(waitingKey(nextWaiting++), scratch.array(), scratch.size());
  }

  WaitingRow firstWaiting() throws Exception {
    byte[] stored = requireNonNull(map.get(waitingKey(firstWaiting)));
    Event left = new Event(stored, 0);
    return new WaitingRow(left, left.end() < stored.length ? new Event(stored, left.end()) : null);
  }

  void dropFirstWaiting() throws Exception {
    map.remove(waitingKey(firstWaiting++));
  }

  /** No key is a prefix of another, so this is no other key's entry. */
  private byte[] waitingKey(long number) {
    return ByteBuffer.allocate(key.length + Long.BYTES).put(key).putLong(number).array();
  }

  private void addIfPresent(@Nullable Event event) {
    if (event != null) {
      scratch.addWithoutKey(event);
    }
  }
}

package dev.tenon.operators.asof;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.EventBuffer;
import dev.tenon.operators.timeline.store.MapKey;
import dev.tenon.operators.timeline.store.PagedMap;
import java.nio.ByteBuffer;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * What the streaming join remembers of one key, as it is read from and written to a shard's map.
 * One instance serves each key in turn.
 *
 * <p>The key's own entry has a word of flags (with {@link #answeredNanos} above them), then each
 * part that the flags name. Each waiting left row is an entry of its own, under the key and a
 * number, so that one key's waiting rows need not fit in memory.
 */
final class KeyHistory {
  private static final int ANSWERED = 1;
  private static final int WAITING = 2;
  private static final int NEWEST = 4;
  private static final int EARLIER = 8;
  private static final int OWED = 16;
  private static final long NEVER = Long.MIN_VALUE;

  /** A left row that waits for a later right row, and the best earlier one. */
  record WaitingRow(Event left, @Nullable Event behind) {}

  final AsOfRules.Carry<Event> carry = new AsOfRules.Carry<>();

  private final EventBuffer stored = new EventBuffer();
  private final EventBuffer scratch = new EventBuffer();
  private final Event storedNewest = new Event();
  private final Event storedEarlier = new Event();
  private PagedMap map;
  private MapKey key;
  private boolean isNew;

  /** A right row at or before this time could have changed a result that has been sent. */
  private long answeredMillis;

  private int answeredNanos;
  private long firstWaiting;
  private long nextWaiting;
  private @Nullable TimestampData owedFrom;

  @SuppressWarnings("NullAway.Init") // load comes before any other call
  KeyHistory() {}

  /** Turns to a key. */
  void load(PagedMap from, MapKey of) throws Exception {
    map = from;
    key = of;
    isNew = !map.read(key, stored);
    byte[] bytes = stored.array();
    long flags = isNew ? 0 : EventBuffer.longAt(bytes, 0);
    answeredMillis = (flags & ANSWERED) == 0 ? NEVER : EventBuffer.longAt(bytes, Long.BYTES);
    answeredNanos = (int) (flags >>> 32);
    int at = 2 * Long.BYTES;
    firstWaiting = 0;
    nextWaiting = 0;
    if ((flags & WAITING) != 0) {
      firstWaiting = EventBuffer.longAt(bytes, at);
      nextWaiting = EventBuffer.longAt(bytes, at + Long.BYTES);
      at += 2 * Long.BYTES;
    }
    owedFrom = null;
    if ((flags & OWED) != 0) {
      owedFrom =
          TimestampData.fromEpochMillis(
              EventBuffer.longAt(bytes, at), (int) EventBuffer.longAt(bytes, at + Long.BYTES));
      at += 2 * Long.BYTES;
    }
    carry.set(
        (flags & NEWEST) == 0 ? null : storedNewest.pointTo(bytes, at),
        (flags & EARLIER) == 0 ? null : storedEarlier.pointTo(bytes, storedNewest.end()));
  }

  void save() throws Exception {
    Event newest = carry.newest();
    Event earlier = carry.earlier();
    scratch.clear();
    scratch.addLong(
        (long) answeredNanos << 32
            | (answeredMillis == NEVER ? 0 : ANSWERED)
            | (hasWaiting() ? WAITING : 0)
            | (owedFrom == null ? 0 : OWED)
            | (newest == null ? 0 : NEWEST)
            | (earlier == null ? 0 : EARLIER));
    scratch.addLong(answeredMillis);
    if (hasWaiting()) {
      scratch.addLong(firstWaiting);
      scratch.addLong(nextWaiting);
    }
    if (owedFrom != null) {
      scratch.addLong(owedFrom.getMillisecond());
      scratch.addLong(owedFrom.getNanoOfMillisecond());
    }
    addIfPresent(newest);
    addIfPresent(earlier);
    map.put(key, scratch.array(), scratch.size());
  }

  void forget() throws Exception {
    map.remove(key);
  }

  MapKey key() {
    return key;
  }

  boolean isNew() {
    return isNew;
  }

  boolean wasAnsweredAt(long millis, int nanos) {
    return millis < answeredMillis || (millis == answeredMillis && nanos <= answeredNanos);
  }

  void answeredUpTo(long millis, int nanos) {
    if (!wasAnsweredAt(millis, nanos)) {
      answeredMillis = millis;
      answeredNanos = nanos;
    }
  }

  /** After a replay, the time from which the key's left rows had not gone out, if it is known. */
  @Nullable TimestampData owedFrom() {
    return owedFrom;
  }

  void oweFrom(TimestampData time) {
    owedFrom = time;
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
    byte[] entry = requireNonNull(map.get(waitingKey(firstWaiting)));
    Event left = new Event().pointTo(entry, 0);
    return new WaitingRow(
        left, left.end() < entry.length ? new Event().pointTo(entry, left.end()) : null);
  }

  void dropFirstWaiting() throws Exception {
    map.remove(waitingKey(firstWaiting++));
  }

  /** No key is a prefix of another, so this is no other key's entry. */
  private MapKey waitingKey(long number) {
    return MapKey.of(
        ByteBuffer.allocate(key.length() + Long.BYTES).put(key.toBytes()).putLong(number).array());
  }

  private void addIfPresent(@Nullable Event event) {
    if (event != null) {
      scratch.addWithoutKey(event);
    }
  }
}

package dev.tenon.operators.view.resolve;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.keyed.EncodedKey;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Lets each row change at most once per interval. A change to a row that has rested goes out at
 * once; otherwise the last one goes out when the interval is over. Match nets most changes before
 * they fan out, but cannot know that a tick, an edit and a move all meet in one row.
 *
 * <p>It remembers the rows sent within the interval. Past its memory budget, it lets the oldest go
 * early.
 */
final class Conflator {
  private static final int ENTRY_OVERHEAD = 160;

  private static final class Resting {
    final Change sent;
    final long until;
    Change newest;

    Resting(Change sent, long until) {
      this.sent = sent;
      this.until = until;
      this.newest = sent;
    }

    boolean isOutdated() {
      return sent.kind() != newest.kind() || !Arrays.equals(sent.row(), newest.row());
    }
  }

  private final long intervalMillis;
  private final LongSupplier budget;
  private final Consumer<Change> output;
  private final Map<EncodedKey, Resting> resting = new LinkedHashMap<>();
  private long bytes;

  Conflator(long intervalMillis, LongSupplier budget, Consumer<Change> output) {
    this.intervalMillis = intervalMillis;
    this.budget = budget;
    this.output = output;
  }

  void offer(EncodedKey key, Change change, long now) {
    Resting row = resting.get(key);
    if (row == null) {
      send(key, change, now);
    } else {
      bytes += change.row().length - row.newest.row().length;
      row.newest = change;
    }
    while (bytes > budget.getAsLong()) {
      wakeOldest(now);
    }
  }

  /** When the next interval ends, if any row is resting. */
  OptionalLong nextDue() {
    return resting.isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(resting.values().iterator().next().until);
  }

  void sendDue(long now) {
    while (nextDue().orElse(Long.MAX_VALUE) <= now) {
      wakeOldest(now);
    }
  }

  /** The changes that have yet to go out. */
  List<Change> waiting() {
    return resting.values().stream().filter(Resting::isOutdated).map(row -> row.newest).toList();
  }

  void sendAll() {
    waiting().forEach(output);
    resting.clear();
    bytes = 0;
  }

  private void wakeOldest(long now) {
    Iterator<Map.Entry<EncodedKey, Resting>> byAge = resting.entrySet().iterator();
    Map.Entry<EncodedKey, Resting> oldest = byAge.next();
    EncodedKey key = oldest.getKey();
    Resting row = oldest.getValue();
    byAge.remove();
    bytes -= ENTRY_OVERHEAD + row.sent.row().length + row.newest.row().length;
    if (row.isOutdated()) {
      send(key, row.newest, now);
    }
  }

  private void send(EncodedKey key, Change change, long now) {
    output.accept(change);
    resting.put(key, new Resting(change, now + intervalMillis));
    bytes += ENTRY_OVERHEAD + 2L * change.row().length;
  }
}

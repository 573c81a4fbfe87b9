package dev.tenon.operators.timeline;

import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.EventBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A left row that has gone out, as {@link Corrections} stores it: {@code reach}, {@code original},
 * the left event with its key, and the right events without.
 *
 * @param reach the last millisecond at which a right row could change its results
 * @param rights the rows that decided its results, and then the late ones that count as well
 * @param original how many of those it went out with
 */
record SentRow(long reach, Event left, List<Event> rights, int original) {
  static long reach(byte[] stored) {
    return EventBuffer.longAt(stored, 0);
  }

  static SentRow read(byte[] stored) {
    Event left = new Event().pointTo(stored, 2 * Long.BYTES);
    List<Event> rights = new ArrayList<>();
    for (int at = left.end(); at < stored.length; at = rights.get(rights.size() - 1).end()) {
      rights.add(new Event().pointTo(stored, at));
    }
    return new SentRow(reach(stored), left, rights, (int) EventBuffer.longAt(stored, Long.BYTES));
  }

  /** The same row, for which no more right rows are looked at. */
  SentRow abandoned() {
    return new SentRow(Long.MIN_VALUE, left, List.of(), 0);
  }

  /** Those of some right rows that are within its reach, and that it does not have. */
  List<Event> lacking(List<Event> others) {
    return others.stream()
        .filter(
            other ->
                other.millis() <= reach
                    && rights.stream().noneMatch(own -> own.compareTo(other) == 0))
        .toList();
  }

  byte[] toBytes(EventBuffer scratch) {
    scratch.clear();
    scratch.addLong(reach);
    scratch.addLong(original);
    scratch.add(left);
    rights.forEach(scratch::addWithoutKey);
    return scratch.take();
  }
}

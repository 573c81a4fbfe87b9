package dev.tenon.operators.timeline;

import dev.tenon.operators.live.ProcessingTimer;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.series.ListSeries;
import dev.tenon.operators.series.Series;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.EventBuffer;
import dev.tenon.operators.timeline.store.KeyState;
import dev.tenon.operators.timeline.store.MapKey;
import dev.tenon.operators.timeline.store.Shard;
import dev.tenon.schemas.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the left rows that went out because an input was idle, until time has really passed
 * them, and tells which of them a late right row would have changed.
 *
 * <p>With a quote at 5, a trade at 9 goes out while the quotes are idle. Quotes at 7 and 8 then
 * come late. Both are rejects, and that of 8 has the trade as it was sent and as it should be. Late
 * rows are held until they stop coming, so that a feed which catches up corrects each left row
 * once.
 *
 * <p>Each shard has two queues, of {@link SentRow}s and of late rows, under a key that no row has.
 */
final class Corrections {
  /** The most left rows that one subtask remembers. */
  static final int MOST_REMEMBERED = 100_000;

  /** The most right rows that are remembered with one left row. */
  static final int MOST_DECIDING = 2 * Limits.HORIZONS;

  private static final int MOST_HELD = 1000;
  private static final long QUIET_MILLIS = 1000;
  private static final long LONGEST_HOLD_MILLIS = 10_000;
  private static final MapKey OWNER = MapKey.of(new byte[] {(byte) 0xff});
  private static final int SENT = 0;
  private static final int HELD = 1;
  private static final String MISSED = "late: left rows of its key may have gone out without it";
  private static final String CHANGED =
      "late: a left row went out without it while its input was idle";

  private final TimeJoinOperator operator;
  private final Lookup lookup;
  private final KeyState queues = new KeyState(0, 2, 0);
  private final EventBuffer scratch = new EventBuffer();
  private final ProcessingTimer alarm;

  /** How many left rows each shard remembers, if it has anything in its queues. */
  private final Map<Shard, Long> lengths = new LinkedHashMap<>();

  private long firstHeldAt;
  private long lastHeldAt;

  Corrections(TimeJoinOperator operator, Lookup lookup) {
    this.operator = operator;
    this.lookup = lookup;
    this.alarm = new ProcessingTimer(operator.getProcessingTimeService(), this::reviewWhenQuiet);
  }

  void restore() throws Exception {
    for (Shard shard : operator.shards()) {
      visit(shard);
      if (!queues.isNew()) {
        save(shard);
        alarm.setIn(QUIET_MILLIS);
      }
      operator.keepWithinBudget(shard);
    }
  }

  void remember(Shard shard, Event left, long reach, List<Event> deciding) throws Exception {
    queues.load(shard, OWNER);
    queues.queue(SENT).add(new SentRow(reach, left, deciding, deciding.size()).toBytes(scratch));
    save(shard);
  }

  /** Rejects a right row that left rows may have gone out without, now or in a moment. */
  void reject(Shard shard, Event right) throws Exception {
    if (!lengths.containsKey(shard)) {
      operator.reject(operator.right, right, MISSED);
      return;
    }
    queues.load(shard, OWNER);
    scratch.add(right);
    queues.queue(HELD).add(scratch.take());
    if (length(HELD) >= MOST_HELD) {
      review(shard);
    }
    save(shard);
    lastHeldAt = now();
    if (!alarm.isSet()) {
      firstHeldAt = lastHeldAt;
      alarm.setIn(QUIET_MILLIS);
    }
  }

  private void reviewWhenQuiet() throws Exception {
    long due = Math.min(lastHeldAt + QUIET_MILLIS, firstHeldAt + LONGEST_HOLD_MILLIS);
    if (now() < due) {
      alarm.setAt(due);
      return;
    }
    for (Shard shard : List.copyOf(lengths.keySet())) {
      visit(shard);
      review(shard);
      save(shard);
    }
    forgetPassed();
  }

  /** Forgets the left rows that time has really passed, and those that are too many. */
  void forgetPassed() throws Exception {
    if (lengths.isEmpty()) {
      return;
    }
    long passed = operator.strictTime(1);
    long most = mostInOneShard();
    for (Shard shard : List.copyOf(lengths.keySet())) {
      visit(shard);
      if (passed == Long.MAX_VALUE || length(SENT) > most) {
        review(shard);
      }
      Series<byte[]> sent = queues.queue(SENT);
      boolean changed = false;
      while (length(HELD) == 0
          && !sent.isEmpty()
          && (length(SENT) > most || SentRow.reach(sent.get(sent.first())) <= passed)) {
        sent.removeFirst();
        changed = true;
        operator.keepWithinBudget(shard);
      }
      if (changed) {
        save(shard);
      }
    }
  }

  /** The fullest shards give way first. */
  private long mostInOneShard() {
    long[] sizes = lengths.values().stream().mapToLong(Long::longValue).sorted().toArray();
    long room = MOST_REMEMBERED;
    for (int i = 0; i < sizes.length; i++) {
      if (sizes[i] > room / (sizes.length - i)) {
        return room / (sizes.length - i);
      }
      room -= sizes[i];
    }
    return MOST_REMEMBERED;
  }

  /** Rejects every held row of the current shard. */
  private void review(Shard shard) throws Exception {
    Series<byte[]> held = queues.queue(HELD);
    List<Event> late =
        held.between(held.first(), held.end()).stream()
            .map(bytes -> new Event().pointTo(bytes, 0))
            .sorted()
            .toList();
    if (late.isEmpty()) {
      return;
    }
    held.clear();
    Map<MapKey, Series<Event>> byKey = new HashMap<>();
    late.forEach(
        row -> byKey.computeIfAbsent(row.key(), key -> new ListSeries<>(List.of())).add(row));
    Set<Event> blamed = new HashSet<>();
    Series<byte[]> sent = queues.queue(SENT);
    for (long number = sent.first(); number < sent.end(); number++) {
      SentRow row = SentRow.read(sent.get(number));
      Series<Event> ofKey = byKey.get(row.left().key());
      List<Event> added =
          ofKey == null ? List.of() : row.lacking(lookup.deciding(row.left(), ofKey));
      if (!added.isEmpty()) {
        queues.replace(SENT, number, correct(row, added, blamed).toBytes(scratch));
      }
      operator.keepWithinBudget(shard);
    }
    late.stream()
        .filter(row -> !blamed.contains(row))
        .forEach(row -> operator.reject(operator.right, row, MISSED));
  }

  /** Returns the row as it is to be remembered from now on. */
  private SentRow correct(SentRow row, List<Event> added, Set<Event> blamed) {
    List<Event> all = Stream.concat(row.rights().stream(), added.stream()).toList();
    if (lookup.deciding(row.left(), sorted(all)).size() > MOST_DECIDING) {
      return row.abandoned();
    }
    List<String> sent = results(row, all.subList(0, row.original()));
    List<String> before = results(row, row.rights());
    List<String> after = results(row, all);
    List<@Nullable String> fresh = new ArrayList<>(after);
    before.forEach(fresh::remove);
    if (after.isEmpty() && !before.isEmpty()) {
      fresh.add(null);
    }
    for (String correct : fresh) {
      Event cause = cause(row, all, added, correct);
      blamed.add(cause);
      operator.reject(
          operator
              .right
              .reject(CHANGED, cause)
              .with(new Reject.Correction(sent.isEmpty() ? null : sent.get(0), correct)));
    }
    List<Event> kept = new ArrayList<>(all.subList(0, row.original()));
    lookup.deciding(row.left(), sorted(all)).stream()
        .filter(right -> !kept.contains(right))
        .forEach(kept::add);
    return new SentRow(row.reach(), row.left(), kept, row.original());
  }

  /** An added row without which a result would not be there. */
  private Event cause(SentRow row, List<Event> all, List<Event> added, @Nullable String result) {
    for (Event suspect : added) {
      List<String> without = results(row, all.stream().filter(other -> other != suspect).toList());
      if (result == null ? !without.isEmpty() : !without.contains(result)) {
        return suspect;
      }
    }
    return added.get(0);
  }

  private List<String> results(SentRow row, List<Event> rights) {
    return lookup.results(row.left(), sorted(rights)).stream().map(operator::asJson).toList();
  }

  private static Series<Event> sorted(List<Event> rows) {
    return new ListSeries<>(rows.stream().sorted().toList());
  }

  private void visit(Shard shard) throws Exception {
    operator.enter(shard);
    queues.load(shard, OWNER);
  }

  private void save(Shard shard) throws Exception {
    if (length(SENT) + length(HELD) == 0) {
      queues.forget();
      lengths.remove(shard);
    } else {
      queues.save();
      lengths.put(shard, length(SENT));
    }
  }

  private long length(int queue) {
    return queues.queue(queue).end() - queues.queue(queue).first();
  }

  private long now() {
    return operator.getProcessingTimeService().getCurrentProcessingTime();
  }
}

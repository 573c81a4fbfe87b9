package dev.tenon.operators.asof;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.series.PointReader;
import dev.tenon.operators.timeline.Lookup;
import dev.tenon.operators.timeline.TimeJoinOperator;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.MapKey;
import dev.tenon.operators.timeline.store.Shard;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * The as-of join of two event-time streams, where each left row looks at its own time.
 *
 * <p>Rows of both sides queue until the watermark passes them, and then go through {@link
 * AsOfRules} in order. A backward join sends a left row at that moment, and keeps one right row for
 * each key (two without exact matches) for good, since a late left row may still need it. With
 * right rows at 3, 5 and 9, a left row at 6 and the watermark at 7, the pair (6, 5) has gone out, 5
 * is carried and 9 is queued.
 *
 * <p>In a forward or nearest join a left row then waits for its key's next right row, or until time
 * passes the tolerance. A key that has been silent for the tolerance is forgotten.
 */
final class AsOfOperator extends TimeJoinOperator {
  private static final long serialVersionUID = 1L;

  private final BoundAsOf join;

  private final Duration lookAhead;
  private transient AsOfRules<Event> rules;
  private transient AsOfLookup lookup;
  private transient RowView rightRow;

  /** Of the key whose event is being taken. */
  private transient KeyHistory history;

  AsOfOperator(String name, BoundAsOf join, TimedInput left, TimedInput right) {
    super(name, left, right, join.schema(), new Waiting(join.lookAhead(), join.lookAhead()));
    this.join = join;

    this.lookAhead = join.lookAhead();
  }

  @Override
  public void open() throws Exception {
    rules = new AsOfRules<>(join, new EventFacts());
    lookup = new AsOfLookup(join);
    rightRow = new RowView(right.schema().width());
    history = new KeyHistory();
    super.open();
  }

  @Override
  protected List<TimestampData> firstUnsent(MapKey key, Shard old) throws Exception {
    if (join.isBackward()) {
      return List.of();
    }
    history.load(old.map(), key);
    TimestampData first =
        history.hasWaiting()
            ? history.firstWaiting().left().time()
            : TimestampData.fromEpochMillis(old.watermark() + 1);
    TimestampData noted = history.owedFrom();
    return List.of(noted != null && noted.compareTo(first) > 0 ? noted : first);
  }

  @Override
  protected void oweFrom(MapKey key, List<TimestampData> times, Shard shard, long keptPast)
      throws Exception {
    history.load(shard.map(), key);
    history.oweFrom(times.get(0));
    history.save();
    reviewAfter(keptPast, shard);
  }

  @Override
  protected Lookup lookup() {
    return lookup;
  }

  @Override
  protected boolean canMatch(Event row) {
    return lookup.canMatch(row);
  }

  @Override
  protected void takeUnmatchable(Event row) {
    if (isLeft(row)) {
      sendJoined(row, null, null);
    }
  }

  @Override
  protected void take(Event row, Shard shard) throws Exception {
    if (row.millis() > shard.watermark()) {
      shard.enqueue(row);
      shard.addWaiting(1);
      return;
    }
    late.add(1);
    if (join.isBackward()) {
      history.load(shard.map(), row.key());
      if (isLeft(row)) {
        takeLateLeft(row, shard);
      } else {
        takeLateRight(row, shard);
      }
    } else if (isLeft(row)) {
      reject(left, row, "late: time had passed it when it came");
    } else {
      rejectMissed(shard, row);
    }
  }

  private void takeLateLeft(Event row, Shard shard) throws Exception {
    Event newest = history.carry.newest();
    if (newest != null && row.time().compareTo(newest.time()) < 0) {
      reject(left, row, "late: it is older than the right row that is kept for its key");
    } else {
      answer(row, rules.behind(history.carry, row), shard);
      history.save();
    }
  }

  private void takeLateRight(Event row, Shard shard) throws Exception {
    rejectIfMissed(row, shard);
    rules.passLate(history.carry, row, Comparator.naturalOrder());
    history.save();
  }

  @Override
  protected void due(Event event, Shard shard) throws Exception {
    history.load(shard.map(), event.key());
    switch (event.kind()) {
      case VERSION -> takeRight(event, shard);
      case ROW -> takeLeft(event, shard);
      case DEADLINE -> expire(event.time(), shard);
      case REVIEW -> review(event, shard);
    }
  }

  private void takeRight(Event row, Shard shard) throws Exception {
    shard.addWaiting(-1);
    if (rejectIfMissed(row, shard)) {
      late.add(1);
    }
    while (history.hasWaiting() && !row.isDelete()) {
      sendWaiting(history.firstWaiting(), row, shard);
    }
    rules.pass(history.carry, row);
    save(shard);
  }

  private void takeLeft(Event row, Shard shard) throws Exception {
    Event behind = rules.behind(history.carry, row);
    if (rules.looksAhead(row, behind)) {
      history.addWaiting(new KeyHistory.WaitingRow(row, behind));
      shard.remind(Event.Kind.DEADLINE, deadline(row), history.key());
    } else {
      shard.addWaiting(-1);
      answer(row, behind, shard);
    }
    save(shard);
  }

  private void expire(TimestampData now, Shard shard) throws Exception {
    while (history.hasWaiting()) {
      KeyHistory.WaitingRow row = history.firstWaiting();
      TimestampData deadline = deadline(row.left());
      if (deadline.compareTo(now) > 0) {
        break;
      }
      sendWaiting(row, null, shard);
      history.answeredUpTo(deadline.getMillisecond(), deadline.getNanoOfMillisecond());
      history.save();
    }
  }

  /** Forgets a key if no row that is still to come can be within the tolerance of its rows. */
  private void review(Event reminder, Shard shard) throws Exception {
    TimestampData now =
        TimestampData.fromEpochMillis(Math.min(reminder.millis(), shard.watermark()));
    Event newest = history.carry.newest();
    if (history.hasWaiting()
        || history.wasAnsweredAt(now.getMillisecond(), 0)
        || (newest != null && deadline(newest).compareTo(now) >= 0)) {
      reviewLater(shard);
    } else {
      history.forget();
    }
  }

  private void save(Shard shard) throws Exception {
    if (history.isNew() && !join.isBackward()) {
      reviewLater(shard);
    }
    history.save();
  }

  private void reviewLater(Shard shard) {
    if (shard.horizon() != Long.MAX_VALUE) {
      reviewAfter(shard.horizon(), shard);
    }
  }

  private void reviewAfter(long millis, Shard shard) {
    long later = lastDeadline(millis) + 1;
    shard.remind(Event.Kind.REVIEW, TimestampData.fromEpochMillis(later), history.key());
  }

  private boolean rejectIfMissed(Event row, Shard shard) throws Exception {
    boolean missed = history.wasAnsweredAt(row.millis(), row.nanos());
    if (missed) {
      rejectMissed(shard, row);
    }
    return missed;
  }

  private void answer(Event row, @Nullable Event behind, Shard shard) throws Exception {
    sendJoined(row, rules.match(row, behind, null), history.owedFrom());
    if (isInDoubt(row.millis())) {
      remember(shard, row, row.millis(), Stream.ofNullable(behind).toList());
    }
    history.answeredUpTo(row.millis(), row.nanos());
  }

  private void sendWaiting(KeyHistory.WaitingRow row, @Nullable Event ahead, Shard shard)
      throws Exception {
    sendJoined(row.left(), rules.match(row.left(), row.behind(), ahead), history.owedFrom());
    long reach = ahead == null ? deadline(row.left()).getMillisecond() : ahead.millis();
    if (isInDoubt(reach)) {
      remember(
          shard,
          row.left().withKey(history.key()),
          reach,
          Stream.of(row.behind(), ahead).filter(Objects::nonNull).toList());
    }
    history.dropFirstWaiting();
    shard.addWaiting(-1);
    keepWithinBudget(shard);
  }

  private void sendJoined(Event row, @Nullable Event match, @Nullable TimestampData owedFrom) {
    AsOfJoiner joiner = lookup.start(row);
    if (match == null) {
      unmatched.add(1);
    } else {
      joiner.add(0, match.row(rightRow));
    }
    BinaryRowData joined = joiner.finish();
    if (joined != null) {
      send(
          Change.put(Rows.bytes(joined)),
          owedFrom == null ? !isReplaying() : row.time().compareTo(owedFrom) >= 0);
    }
  }

  private TimestampData deadline(Event row) {
    return TimestampData.fromInstant(row.time().toInstant().plus(lookAhead));
  }

  private final class EventFacts implements AsOfRules.RowFacts<Event> {
    @Override
    public Object point(Event row) {
      return row.time();
    }

    @Override
    public boolean haveSameTime(Event one, Event other) {
      return one.hasTimeOf(other);
    }

    @Override
    public @Nullable Object read(PointReader column, Event row) {
      return column.read(row.row(rightRow));
    }

    @Override
    public boolean isDelete(Event row) {
      return row.isDelete();
    }
  }
}

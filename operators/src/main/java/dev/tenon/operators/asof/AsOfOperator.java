package dev.tenon.operators.asof;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.RowJoiner;
import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.timeline.Event;
import dev.tenon.operators.timeline.EventBlock;
import dev.tenon.operators.timeline.Shard;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.operators.timeline.TimelineOperator;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * The as-of join of two event-time streams.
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
final class AsOfOperator extends TimelineOperator
    implements TwoInputStreamOperator<EventBlock, EventBlock, Change> {
  private static final long serialVersionUID = 1L;

  private final BoundAsOf join;
  private final TimedInput left;
  private final TimedInput right;
  private final Duration lookAhead;
  private transient AsOfRules<Event> rules;
  private transient RowJoiner joiner;
  private transient RowView leftRow;
  private transient RowView rightRow;

  /** Of the key whose event is being taken. */
  private transient KeyHistory history;

  private transient Tally late;
  private transient Tally unmatched;
  private transient Tally nullLeft;
  private transient Tally nullRight;

  AsOfOperator(String name, BoundAsOf join, TimedInput left, TimedInput right) {
    super(name, List.of(left, right), new Waiting(join.lookAhead(), join.lookAhead()));
    this.join = join;
    this.left = left;
    this.right = right;
    this.lookAhead = join.lookAhead();
  }

  @Override
  public void open() throws Exception {
    super.open();
    rules = join.rules(new EventFacts());
    joiner = new RowJoiner(join.layout());
    leftRow = new RowView(left.schema().width());
    rightRow = new RowView(right.schema().width());
    history = new KeyHistory();
    late = tally(Tally.What.LATE);
    unmatched = tally(Tally.What.UNMATCHED_LEFT);
    nullLeft = tally(Tally.What.NULL_LEFT);
    nullRight = tally(Tally.What.NULL_RIGHT);
  }

  @Override
  protected void arrive(Event row, Shard shard) throws Exception {
    boolean isLeft = row.kind() == Event.Kind.ROW;
    if (!row.hasTime() || row.hasNullKey()) {
      (isLeft ? nullLeft : nullRight).add(1);
      if (isLeft) {
        sendJoined(row, null);
      }
    } else if (row.millis() > shard.watermark()) {
      shard.enqueue(row);
      shard.addWaiting(1);
    } else {
      late.add(1);
      if (!join.isBackward()) {
        reject(isLeft ? left : right, row, "late: time had passed it when it came");
        return;
      }
      history.load(shard.map(), row.key());
      if (isLeft) {
        takeLateLeft(row);
      } else {
        takeLateRight(row);
      }
    }
  }

  private void takeLateLeft(Event row) throws Exception {
    Event newest = history.carry.newest();
    if (newest != null && row.time().compareTo(newest.time()) < 0) {
      reject(left, row, "late: it is older than the right row that is kept for its key");
    } else {
      answer(row, rules.behind(history.carry, row));
      history.save();
    }
  }

  private void takeLateRight(Event row) throws Exception {
    rejectIfMissed(row);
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
    if (rejectIfMissed(row)) {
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
      answer(row, behind);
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
      long later = lastDeadline(shard.horizon()) + 1;
      shard.remind(Event.Kind.REVIEW, TimestampData.fromEpochMillis(later), history.key());
    }
  }

  private boolean rejectIfMissed(Event row) {
    boolean missed = history.wasAnsweredAt(row.millis(), row.nanos());
    if (missed) {
      reject(right, row, "late: left rows of its key were sent without it; it serves later ones");
    }
    return missed;
  }

  private void answer(Event row, @Nullable Event behind) {
    sendJoined(row, rules.match(row, behind, null));
    history.answeredUpTo(row.millis(), row.nanos());
  }

  private void sendWaiting(KeyHistory.WaitingRow row, @Nullable Event ahead, Shard shard)
      throws Exception {
    sendJoined(row.left(), rules.match(row.left(), row.behind(), ahead));
    history.dropFirstWaiting();
    shard.addWaiting(-1);
    keepWithinBudget(shard);
  }

  private void sendJoined(Event row, @Nullable Event match) {
    if (match == null) {
      unmatched.add(1);
    }
    if (match != null || join.spec().how().keepsUnmatchedLeft()) {
      send(joiner.join(row.row(leftRow), match == null ? null : match.row(rightRow)));
    }
  }

  private TimestampData deadline(Event row) {
    return TimestampData.fromInstant(row.time().toInstant().plus(lookAhead));
  }

  @Override
  protected long lastDeadline(long watermark) {
    return watermark + lookAhead.toMillis() + 1;
  }

  @Override
  public void processElement1(StreamRecord<EventBlock> element) throws Exception {
    onBlock(0, element.getValue());
  }

  @Override
  public void processElement2(StreamRecord<EventBlock> element) throws Exception {
    onBlock(1, element.getValue());
  }

  @Override
  public void processWatermark1(Watermark mark) throws Exception {
    onWatermark(0, mark);
  }

  @Override
  public void processWatermark2(Watermark mark) throws Exception {
    onWatermark(1, mark);
  }

  @Override
  protected void processWatermarkStatus(WatermarkStatus status, int input) throws Exception {
    onStatus(input, status);
  }

  private static final class EventFacts implements AsOfRules.RowFacts<Event> {
    @Override
    public Object point(Event row) {
      return row.time();
    }

    @Override
    public boolean haveSameTime(Event one, Event other) {
      return one.hasTimeOf(other);
    }

    @Override
    public boolean isDelete(Event row) {
      return row.isDelete();
    }
  }
}

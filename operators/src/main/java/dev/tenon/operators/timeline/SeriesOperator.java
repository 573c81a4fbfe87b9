package dev.tenon.operators.timeline;

import dev.tenon.operators.series.BoundOffset;
import dev.tenon.operators.series.TimedRow;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.EventSeries;
import dev.tenon.operators.timeline.store.KeyState;
import dev.tenon.operators.timeline.store.Shard;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * The base of joins that give a left row one result from the right rows in a stretch of time around
 * it. Right rows wait for the watermark and then join their key's series. A left row waits until
 * time has passed the end of its stretch, and is then answered from the series.
 *
 * <p>With a stretch from -3 to +2, a left row at 10 is answered when time passes 12. At that moment
 * no waiting row needs the right rows before 7, and the key's next review drops them.
 */
public abstract class SeriesOperator extends TimeJoinOperator {
  private static final long serialVersionUID = 1L;

  /** A right row up to this time could have changed a result that has been sent. */
  private static final int ANSWERED = 0;

  /** Rows up to this time may have been dropped. */
  private static final int DROPPED = 2;

  /** Set while a review is in the shard's queue. */
  private static final int REVIEW = 4;

  /**
   * The right rows that a left row may use, from its own time.
   *
   * @param looksFurtherBack whether it may also use the last rows before {@code from}, however old
   */
  public record Stretch(Duration from, Duration to, boolean looksFurtherBack)
      implements Serializable {
    /** How long a left row waits. */
    public Duration delay() {
      return to.isNegative() ? Duration.ZERO : to;
    }

    /** How long a right row is needed. */
    public Duration span() {
      return delay().minus(from);
    }
  }

  private final Stretch stretch;
  private final BoundOffset.OfTime toStart;
  private final BoundOffset.OfTime toEnd;
  private final long spanMillis;
  private final int queues;

  /** Of the key whose event is being taken. Its one series has the right rows. */
  protected transient KeyState state;

  /** The state has this many queues for the subclass. */
  protected SeriesOperator(
      String name,
      TimedInput left,
      TimedInput right,
      TableSchema result,
      Stretch stretch,
      Waiting waiting,
      int queues) {
    super(name, left, right, result, waiting);
    this.stretch = stretch;
    this.toStart = BoundOffset.OfTime.of(stretch.from());
    this.toEnd = BoundOffset.OfTime.of(stretch.to());
    this.spanMillis = stretch.span().toMillis() + 1;
    this.queues = queues;
  }

  /** Sends the result of a left row of the current key. */
  protected abstract void answer(Event row, Shard shard) throws Exception;

  /** The rows that decided the last answer, or null if they are too many to remember. */
  protected abstract @Nullable List<Event> deciding(Event row);

  /** Puts a right row into the current key's series. Returns the time that it has there. */
  protected abstract TimestampData add(Event row, Shard shard) throws Exception;

  /** Drops right rows before a number, apart from those that later left rows still look back to. */
  protected abstract void dropBefore(long number, Shard shard) throws Exception;

  @Override
  public void open() throws Exception {
    state = new KeyState(1, queues, REVIEW + 1);
    super.open();
  }

  protected final EventSeries rights() {
    return state.series(0);
  }

  @Override
  protected final void take(Event row, Shard shard) throws Exception {
    boolean isLate = row.millis() <= shard.watermark();
    late.add(isLate ? 1 : 0);
    if (isLeft(row)) {
      takeLeft(row, shard);
    } else if (isLate || !queuesRightRows()) {
      takeRight(
          row,
          shard,
          !stretch.looksFurtherBack() && row.millis() + spanMillis <= shard.watermark());
    } else {
      shard.enqueue(row);
      shard.addWaiting(1);
    }
  }

  /** Otherwise they join their series as they arrive. */
  protected boolean queuesRightRows() {
    return true;
  }

  private void takeLeft(Event row, Shard shard) throws Exception {
    Event due = row.at(later(row.time(), stretch.delay()));
    if (due.millis() > shard.watermark()) {
      await(row, due, shard);
      return;
    }
    state.load(shard, row.key());
    if (!stretch.looksFurtherBack() || state.hasReached(DROPPED, toStart.apply(row.time()))) {
      reject(left, row, "late: the right rows that it needs are no longer kept");
    } else {
      answerAndRemember(row, shard);
    }
  }

  /** Queues a left row. The event that comes due is the row at the end of its wait. */
  protected void await(Event row, Event due, Shard shard) throws Exception {
    shard.enqueue(due);
    shard.addWaiting(1);
  }

  /** Unlike a {@link BoundOffset}, it can be undone, also at the ends of time. */
  private static TimestampData later(TimestampData time, Duration distance) {
    return TimestampData.fromInstant(time.toInstant().plus(distance));
  }

  @Override
  protected final void due(Event event, Shard shard) throws Exception {
    if (event.kind() == Event.Kind.REVIEW) {
      review(event, shard);
      return;
    }
    shard.addWaiting(-1);
    if (isLeft(event)) {
      state.load(shard, event.key());
      answerAndRemember(event.at(later(event.time(), stretch.delay().negated())), shard);
    } else {
      takeRight(event, shard, false);
    }
  }

  private void answerAndRemember(Event row, Shard shard) throws Exception {
    answer(row, shard);
    TimestampData end = toEnd.apply(row.time());
    List<Event> deciding = isInDoubt(end.getMillisecond()) ? deciding(row) : null;
    if (deciding != null) {
      remember(shard, row, end.getMillisecond(), deciding);
    }
    state.advance(ANSWERED, end);
    save(shard);
  }

  /** A key that was forgotten no longer knows which of its left rows have gone out. */
  private void takeRight(Event row, Shard shard, boolean mayBeForgotten) throws Exception {
    state.load(shard, row.key());
    TimestampData time = add(row, shard);
    if (mayBeForgotten || wasAnsweredAt(time)) {
      rejectMissed(shard, row.at(time));
    }
    save(shard);
  }

  /** Whether a right row of the current key at this time could have changed a result. */
  protected final boolean wasAnsweredAt(TimestampData time) {
    return state.hasReached(ANSWERED, time);
  }

  /** Saves the current key, and sees to it that it will be reviewed. */
  protected final void save(Shard shard) throws Exception {
    if (state.number(REVIEW) == KeyState.UNSET) {
      reviewAfter(shard.horizon(), shard);
    }
    state.save();
  }

  private void reviewAfter(long millis, Shard shard) {
    if (shard.horizon() != Long.MAX_VALUE) {
      long time = Math.max(millis, Times.NEGATIVE_INFINITY.getMillisecond()) + spanMillis;
      shard.remind(Event.Kind.REVIEW, TimestampData.fromEpochMillis(time), state.key());
      state.setNumber(REVIEW, time);
    }
  }

  private void review(Event reminder, Shard shard) throws Exception {
    state.load(shard, reminder.key());
    state.setNumber(REVIEW, KeyState.UNSET);
    TimestampData cut =
        TimestampData.fromEpochMillis(Math.min(reminder.millis(), shard.watermark()) - spanMillis);
    EventSeries rights = rights();
    long needed = TimedRow.firstAfter(rights, cut, rights.first());
    if (needed > rights.first()) {
      TimestampData last = rights.get(needed - 1).time();
      long first = rights.first();
      dropBefore(needed, shard);
      if (rights.first() > first) {
        state.advance(DROPPED, last);
      }
    }
    if (needed < rights.end()) {
      reviewAfter(Math.max(shard.horizon(), rights.get(needed).millis()), shard);
    } else if (!stretch.looksFurtherBack()) {
      if (state.isEmpty() && !wasAnsweredAt(cut)) {
        state.forget();
        return;
      }
      reviewAfter(shard.horizon(), shard);
    }
    state.save();
  }
}

package dev.tenon.operators.window;

import static dev.tenon.operators.window.PairSide.ENDED;
import static dev.tenon.operators.window.PairSide.MATCHED;
import static dev.tenon.operators.window.PairSide.SENT_ALONE;
import static dev.tenon.operators.window.PairSide.WAITING;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.series.BoundOffset;
import dev.tenon.operators.series.TimedRow;
import dev.tenon.operators.timeline.Lookup;
import dev.tenon.operators.timeline.SeriesOperator;
import dev.tenon.operators.timeline.TimeJoinOperator;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.EventSeries;
import dev.tenon.operators.timeline.store.KeyState;
import dev.tenon.operators.timeline.store.MapKey;
import dev.tenon.operators.timeline.store.Shard;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * The pairs of a window over two event-time streams: a symmetric interval join. When the watermark
 * passes a row of either side, it is paired with the other side's rows that its key has kept, and
 * is kept itself until its deadline, the last time at which a partner can come.
 *
 * <p>With a window from -1 to +3, an order at 10 is kept until 13, and a fill at 12 until 13. The
 * pair goes out at 12. Without the fill, the order goes out alone at 13.
 *
 * <p>When all input has been idle for as long as a row can wait, unmatched rows go out ahead of
 * their deadlines. A key has one reminder at a time, and is forgotten a window after its last
 * deadline.
 */
final class PairOperator extends TimeJoinOperator {
  private static final long serialVersionUID = 1L;

  // A key's numbers, after each side's time in PairSide.gone.
  private static final int FIRST_DEADLINE = 4;
  private static final int REMINDER = 5;

  private final Pairing pairing;
  private final PairSide lefts;
  private final PairSide rights;
  private final long widthMillis;
  private transient KeyState state;
  private transient PairLookup results;
  private transient Tally unmatchedRight;

  PairOperator(String name, Pairing pairing, TimedInput left, TimedInput right) {
    super(name, left, right, pairing.schema(), waiting(pairing));
    Duration from = pairing.window().stretch().from();
    Duration to = pairing.window().stretch().to();
    this.pairing = pairing;
    this.lefts =
        new PairSide(
            0, BoundOffset.OfTime.of(from), BoundOffset.OfTime.of(to), pairing.standsAlone(false));
    this.rights =
        new PairSide(
            1,
            BoundOffset.OfTime.of(to.negated()),
            BoundOffset.OfTime.of(from.negated()),
            pairing.how().keepsUnmatchedRight());
    this.widthMillis = to.minus(from).toMillis() + 1;
  }

  private static Waiting waiting(Pairing pairing) {
    SeriesOperator.Stretch stretch = pairing.window().stretch();
    Duration ofRights =
        pairing.how().keepsUnmatchedRight() ? stretch.from().negated() : Duration.ZERO;
    return new Waiting(stretch.delay(), Collections.max(List.of(stretch.delay(), ofRights)));
  }

  @Override
  public void open() throws Exception {
    state = new KeyState(2, 0, REMINDER + 1);
    results = new PairLookup(pairing);
    unmatchedRight = tally(Tally.What.UNMATCHED_RIGHT);
    super.open();
  }

  @Override
  protected List<TimestampData> firstUnsent(MapKey key, Shard old) throws Exception {
    state.load(old, key);
    return List.of(
        lefts.firstUnsent(state, old.watermark()), rights.firstUnsent(state, old.watermark()));
  }

  @Override
  protected void oweFrom(MapKey key, List<TimestampData> times, Shard shard, long keptPast)
      throws Exception {
    state.load(shard, key);
    state.setNote(PairSide.note(times));
    save(keptPast + 1, shard);
  }

  /** What {@link #oweFrom} has noted for a side of the current key, while the replay lasts. */
  private @Nullable TimestampData owedFrom(PairSide side) {
    return isReplaying() ? side.owedFrom(state.note()) : null;
  }

  private boolean isOwed(Event row) {
    TimestampData from = owedFrom(sideOf(row));
    return from != null && row.time().compareTo(from) >= 0;
  }

  /** Sends a row of the current key without a partner's columns. */
  private void sendAlone(Event row, int mark) {
    send(
        Change.put(Rows.bytes(results.alone(row))),
        isReplaying() ? isOwed(row) : (mark & ENDED) == 0);
  }

  @Override
  protected Lookup lookup() {
    return results;
  }

  @Override
  protected boolean canMatch(Event row) {
    return !row.isDelete();
  }

  @Override
  protected void takeUnmatchable(Event row) {
    if (!row.isDelete() && endUnmatched(row)) {
      send(results.alone(row));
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
    state.load(shard, row.key());
    // A key that was forgotten no longer knows which of its rows are gone.
    boolean missed = row.millis() + widthMillis <= shard.watermark() || missesPartners(row);
    if (missed && isLeft(row)) {
      reject(left, row, "late: the right rows that it needs are no longer kept");
      return;
    }
    join(row, missed, shard);
    expire(shard.watermark(), shard);
    save(shard.watermark(), shard);
  }

  @Override
  protected void due(Event event, Shard shard) throws Exception {
    state.load(shard, event.key());
    if (event.kind() != Event.Kind.DEADLINE) {
      shard.addWaiting(-1);
      expire(event.millis() - 1, shard);
      join(event, missesPartners(event), shard);
      save(shard.watermark(), shard);
    } else if (event.millis() == state.number(REMINDER)) {
      remind(event.millis(), shard);
    }
  }

  private boolean missesPartners(Event row) {
    return state.hasReached((isLeft(row) ? rights : lefts).gone(), row.time());
  }

  /** A row that has missed partners is a reject, and never goes out as unmatched. */
  private void join(Event row, boolean missed, Shard shard) throws Exception {
    if (missed) {
      rejectMissed(shard, row);
    }
    PairSide side = sideOf(row);
    boolean matched = pairWithKept(row, side, shard);
    boolean isSettled = matched && side.isLeft() && !pairing.how().hasRightColumns();
    if (!isSettled) {
      boolean waits = side.waits();
      shard.addWaiting(waits ? 1 : 0);
      boolean isFirst = state.isEmpty();
      boolean ended = owedFrom(side) != null && !isOwed(row);
      state
          .series(side.series())
          .add(
              row, (matched || missed ? MATCHED : 0) | (waits ? WAITING : 0) | (ended ? ENDED : 0));
      long deadline = side.deadline(row).getMillisecond();
      state.setNumber(
          FIRST_DEADLINE, isFirst ? deadline : Math.min(deadline, state.number(FIRST_DEADLINE)));
    }
  }

  /** Returns whether the row has a partner. */
  private boolean pairWithKept(Event row, PairSide side, Shard shard) throws Exception {
    EventSeries kept = state.series(1 - side.series());
    TimestampData deadline = side.deadline(row);
    boolean matched = false;
    for (long number = TimedRow.firstFrom(kept, side.start().apply(row.time()), kept.first());
        number < kept.end();
        number++) {
      Event partner = kept.get(number);
      int mark = EventSeries.markOf(partner);
      if (partner.time().compareTo(deadline) > 0) {
        break;
      }
      if (!side.isLeft() && (mark & SENT_ALONE) != 0) {
        continue; // The reject of the right row has this pair.
      }
      matched = true;
      if (pairing.how().hasRightColumns()) {
        sendPair(side.isLeft() ? row : partner, side.isLeft() ? partner : row, mark);
      } else if (side.isLeft()) {
        sendSemi(row, 0);
        break;
      } else if ((mark & MATCHED) == 0) {
        sendSemi(partner, mark);
      }
      if ((mark & MATCHED) == 0) {
        kept.set(number, partner, mark | MATCHED);
      }
      keepWithinBudget(shard);
    }
    if (!side.isLeft() && !pairing.how().hasRightColumns()) {
      dropMatched(kept, shard);
    }
    return matched;
  }

  private void sendPair(Event leftRow, Event rightRow, int partnersMark) {
    byte[] pair = Rows.bytes(results.pair(leftRow, rightRow));
    send(Change.put(pair), !isReplaying() || isOwed(leftRow) || isOwed(rightRow));
    if ((partnersMark & (SENT_ALONE | MATCHED)) == SENT_ALONE) {
      reject(
          left.reject(
                  "late: it is joined, but its right row had gone out unmatched while all input was idle",
                  leftRow)
              .with(
                  new Reject.Correction(
                      asJson(Rows.bytes(results.alone(rightRow))), asJson(pair))));
    }
  }

  /** Takes a left row at its first partner, in a semi or anti join. */
  private void sendSemi(Event row, int mark) {
    if (pairing.standsAlone(true)) {
      sendAlone(row, mark);
    }
  }

  /** Such a join has no more use for a left row that has a partner. */
  private void dropMatched(EventSeries kept, Shard shard) {
    while (!kept.isEmpty()) {
      int mark = EventSeries.markOf(kept.get(kept.first()));
      if ((mark & MATCHED) == 0) {
        return;
      }
      shard.addWaiting((mark & WAITING) == 0 ? 0 : -1);
      kept.removeFirst();
    }
  }

  /** Drops the rows whose deadlines are up to a millisecond. */
  private void expire(long millis, Shard shard) throws Exception {
    if (state.number(FIRST_DEADLINE) <= millis) {
      state.setNumber(
          FIRST_DEADLINE, Math.min(expire(lefts, millis, shard), expire(rights, millis, shard)));
    }
  }

  /** Returns the next deadline. */
  private long expire(PairSide side, long millis, Shard shard) throws Exception {
    EventSeries kept = state.series(side.series());
    while (!kept.isEmpty()) {
      Event row = kept.get(kept.first());
      TimestampData deadline = side.deadline(row);
      if (deadline.getMillisecond() > millis) {
        return deadline.getMillisecond();
      }
      int mark = EventSeries.markOf(row);
      shard.addWaiting((mark & WAITING) == 0 ? 0 : -1);
      if ((mark & (MATCHED | SENT_ALONE)) == 0) {
        endKeptUnmatched(row, shard);
      }
      state.advance(side.gone(), deadline);
      kept.removeFirst();
      keepWithinBudget(shard);
    }
    return Long.MAX_VALUE;
  }

  /** The rows stay, since time has not passed their deadlines. */
  private void giveUpWaiting(PairSide side, Shard shard) throws Exception {
    EventSeries kept = state.series(side.series());
    for (long number = kept.first(); number < kept.end(); number++) {
      Event row = kept.get(number);
      int mark = EventSeries.markOf(row);
      if (side.deadline(row).getMillisecond() > shard.horizon()) {
        return;
      }
      if ((mark & WAITING) != 0) {
        shard.addWaiting(-1);
        boolean goesAlone = side.standsAlone() && (mark & MATCHED) == 0;
        if (goesAlone) {
          endKeptUnmatched(row, shard);
        }
        if (goesAlone && side.isLeft()) {
          state.advance(side.gone(), side.deadline(row));
        }
        kept.set(number, row, (mark & ~WAITING) | (goesAlone ? SENT_ALONE : 0));
      }
      keepWithinBudget(shard);
    }
  }

  private void endKeptUnmatched(Event row, Shard shard) throws Exception {
    if (endUnmatched(row)) {
      sendAlone(row, EventSeries.markOf(row));
    }
    long reach = lefts.deadline(row).getMillisecond();
    if (isLeft(row) && isInDoubt(reach)) {
      remember(shard, row.withKey(state.key()), reach, List.of());
    }
  }

  /** Counts a row, and returns whether it is a result. */
  private boolean endUnmatched(Event row) {
    (isLeft(row) ? unmatched : unmatchedRight).add(1);
    return sideOf(row).standsAlone();
  }

  /** A reminder comes due ahead of the watermark only when all input has long been idle. */
  private void remind(long millis, Shard shard) throws Exception {
    state.setNumber(REMINDER, KeyState.UNSET);
    long now = Math.min(millis, shard.watermark());
    expire(now, shard);
    if (state.isEmpty() && forgetAt() <= now) {
      state.forget();
    } else if (millis > shard.watermark()) {
      giveUpWaiting(lefts, shard);
      giveUpWaiting(rights, shard);
      save(shard.horizon() + 1, shard);
    } else {
      save(shard.watermark(), shard);
    }
  }

  private long forgetAt() {
    long gone = Math.max(state.number(lefts.gone()), state.number(rights.gone()));
    for (PairSide side : List.of(lefts, rights)) {
      TimestampData owed = owedFrom(side);
      gone = owed == null ? gone : Math.max(gone, owed.getMillisecond());
    }
    return gone + widthMillis;
  }

  /**
   * Saves the current key, with a reminder of what it must do next, but not before a millisecond.
   */
  private void save(long earliest, Shard shard) throws Exception {
    long next = Math.max(earliest, state.isEmpty() ? forgetAt() : state.number(FIRST_DEADLINE));
    if (state.number(REMINDER) == KeyState.UNSET || next < state.number(REMINDER)) {
      state.setNumber(REMINDER, next);
      shard.remind(Event.Kind.DEADLINE, TimestampData.fromEpochMillis(next, 999_999), state.key());
    }
    state.save();
  }

  private PairSide sideOf(Event row) {
    return isLeft(row) ? lefts : rights;
  }
}

package dev.tenon.operators.window;

import dev.tenon.operators.series.BoundOffset;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.EventSeries;
import dev.tenon.operators.timeline.store.KeyState;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a {@link PairOperator} keeps of one input.
 *
 * @param start with {@code end}, leads from such a row to its partners' times
 * @param standsAlone whether one that has no partner is a result
 */
record PairSide(int series, BoundOffset.OfTime start, BoundOffset.OfTime end, boolean standsAlone)
    implements Serializable {
  // The marks of a kept row.
  static final int MATCHED = 1;
  static final int WAITING = 2;
  static final int SENT_ALONE = 4;

  /** Of a row whose wait had ended before a replay, whatever its partners are now. */
  static final int ENDED = 8;

  private static final int TIME_BYTES = Long.BYTES + Integer.BYTES;

  boolean isLeft() {
    return series == 0;
  }

  /** Whether such a row has yet to go out until it has a partner. */
  boolean waits() {
    return isLeft() || standsAlone;
  }

  /** Where a key has the latest deadline of those rows that can no longer be paired. */
  int gone() {
    return 2 * series;
  }

  TimestampData deadline(Event row) {
    return end.apply(row.time());
  }

  /** Partners reach a key's rows in order, so those without a result are the last. */
  TimestampData firstUnsent(KeyState state, long watermark) {
    EventSeries kept = state.series(series);
    TimestampData first = TimestampData.fromEpochMillis(watermark + 1);
    for (long number = kept.end() - 1; number >= kept.first(); number--) {
      Event row = kept.get(number);
      if ((EventSeries.markOf(row) & (MATCHED | SENT_ALONE | ENDED)) != 0) {
        break;
      }
      first = row.time();
    }
    return first;
  }

  /** A key's note of those times, for the left and then the right. */
  static byte[] note(List<TimestampData> firstUnsent) {
    ByteBuffer note = ByteBuffer.allocate(firstUnsent.size() * TIME_BYTES);
    firstUnsent.forEach(
        time -> note.putLong(time.getMillisecond()).putInt(time.getNanoOfMillisecond()));
    return note.array();
  }

  /** This side's time in a key's note, if it has one and its rows wait. */
  @Nullable TimestampData owedFrom(byte[] note) {
    if (note.length == 0 || !waits()) {
      return null;
    }
    ByteBuffer own = ByteBuffer.wrap(note).position(series * TIME_BYTES);
    return TimestampData.fromEpochMillis(own.getLong(), own.getInt());
  }
}

package dev.tenon.operators.flink.sql;

import dev.tenon.operators.flink.PrivateFields;
import dev.tenon.operators.live.ProcessingTimer;
import java.util.List;
import org.apache.flink.api.common.eventtime.IndexedCombinedWatermarkStatus;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.LongPrimitiveArraySerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimeServiceManager;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.table.runtime.operators.join.FlinkJoinType;
import org.apache.flink.table.runtime.operators.join.interval.RowTimeIntervalJoin;

/**
 * Has an outer interval join send its unmatched rows once both inputs have been idle for as long as
 * the interval. It runs the join's timers up to the newest row's deadline, and sets time back. A
 * row that then comes within reach of the rows that were let go is late.
 */
final class IntervalJoinClock {
  private static final long NONE = Long.MIN_VALUE;

  private final AbstractStreamOperator<?> operator;
  private final IndexedCombinedWatermarkStatus time;
  private final boolean isOuter;
  private final long interval;

  /** For each input, how far before its own time a row looks for matches. */
  private final long[] reach;

  private final ProcessingTimer alarm;
  private final ListState<long[]> stored;
  private long newest = NONE;
  private long letGoUpTo = NONE;
  private long quietSince;

  IntervalJoinClock(
      AbstractStreamOperator<?> operator,
      RowTimeIntervalJoin join,
      IndexedCombinedWatermarkStatus time)
      throws Exception {
    this.operator = operator;
    this.time = time;
    isOuter = ((FlinkJoinType) PrivateFields.read(join, "joinType")).isOuter();
    interval = join.getMaxOutputDelay();
    reach =
        new long[] {
          Math.abs((Long) PrivateFields.read(join, "rightRelativeSize")),
          Math.abs((Long) PrivateFields.read(join, "leftRelativeSize"))
        };
    alarm = new ProcessingTimer(operator.getProcessingTimeService(), this::letGoIfDue);
    stored =
        operator
            .getOperatorStateBackend()
            .getUnionListState(
                new ListStateDescriptor<>("quiet times", LongPrimitiveArraySerializer.INSTANCE));
    for (long[] times : stored.get()) {
      newest = Math.max(newest, times[0]);
      letGoUpTo = Math.max(letGoUpTo, times[1]);
    }
  }

  /** Notes a row, and says whether the join may no longer have all of its matches. */
  boolean arrivesLate(int input, long millis) {
    newest = Math.max(newest, millis);
    inputsChanged();
    return millis < time.getCombinedWatermark() || millis - reach[input] <= letGoUpTo;
  }

  void inputsChanged() {
    if (isOuter && time.isIdle()) {
      quietSince = operator.getProcessingTimeService().getCurrentProcessingTime();
      alarm.setAt(quietSince + interval);
    }
  }

  private void letGoIfDue() throws Exception {
    if (!time.isIdle() || newest == NONE) {
      return;
    }
    if (operator.getProcessingTimeService().getCurrentProcessingTime() < quietSince + interval) {
      alarm.setAt(quietSince + interval);
      return;
    }
    InternalTimeServiceManager<?> timers =
        (InternalTimeServiceManager<?>) PrivateFields.read(operator, "timeServiceManager");
    timers.advanceWatermark(new Watermark(newest + interval + 1));
    timers.advanceWatermark(new Watermark(time.getCombinedWatermark()));
    letGoUpTo = newest;
  }

  void store() throws Exception {
    stored.update(List.of(new long[] {newest, letGoUpTo}));
  }
}

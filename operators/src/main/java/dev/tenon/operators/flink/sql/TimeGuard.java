package dev.tenon.operators.flink.sql;

import dev.tenon.operators.flink.PrivateFields;
import java.lang.reflect.Method;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.IndexedCombinedWatermarkStatus;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.runtime.operators.join.interval.RowTimeIntervalJoin;
import org.apache.flink.table.runtime.operators.join.temporal.TemporalRowTimeJoinOperator;
import org.apache.flink.table.runtime.operators.sort.RowTimeSortOperator;
import org.apache.flink.table.runtime.operators.window.tvf.common.ClockService;
import org.apache.flink.table.runtime.operators.window.tvf.slicing.SliceAssigner;
import org.apache.flink.table.runtime.util.TimeWindowUtil;
import org.jspecify.annotations.Nullable;

/**
 * Makes a reject of each row that comes too late for one of the planner's operators. The operator
 * still gets the row, and does with it what it can.
 *
 * <p>Most operators count the rows that they drop in a metric, which is watched here. Sliding
 * windows, joins by time and sorts count nothing, so for them the row's time decides.
 */
final class TimeGuard extends Interceptor<StreamOperator<RowData>> {
  private final OperatorRejects rejects;
  private final @Nullable SliceAssigner slices;
  private final int[] eventTimes;
  private final ZoneId windowZone;
  private final IndexedCombinedWatermarkStatus time;
  private final List<Counter> dropped = new ArrayList<>();
  private @Nullable IntervalJoinClock intervalJoin;

  /**
   * @param eventTimes the position of each input's event time, or -1
   */
  TimeGuard(
      StreamOperator<RowData> operator,
      GuardedFunctions.Guarded parts,
      int[] eventTimes,
      ZoneId windowZone) {
    super(operator);
    this.rejects = parts.rejects();
    this.slices = parts.slices();
    this.eventTimes = eventTimes;
    this.windowZone = windowZone;
    this.time = IndexedCombinedWatermarkStatus.forInputsCount(eventTimes.length);
  }

  @Override
  @Nullable Object intercept(Method method, Object[] arguments) throws Exception {
    int input = method.getName().endsWith("2") ? 1 : 0;
    switch (method.getName()) {
      case "processElement", "processElement1", "processElement2" -> {
        process(input, method, arguments);
        return null;
      }
      case "processWatermark", "processWatermark1", "processWatermark2" -> {
        if (arguments[0] instanceof Watermark mark) {
          time.updateWatermark(input, mark.getTimestamp());
        }
      }
      case "processWatermarkStatus", "processWatermarkStatus1", "processWatermarkStatus2" -> {
        time.updateStatus(input, ((WatermarkStatus) arguments[0]).isIdle());
        if (intervalJoin != null) {
          intervalJoin.inputsChanged();
        }
      }
      case "prepareSnapshotPreBarrier" -> {
        if (intervalJoin != null) {
          intervalJoin.store();
        }
      }
      case "open" -> {
        proceed(method, arguments);
        opened();
        return null;
      }
      default -> {}
    }
    return proceed(method, arguments);
  }

  private void opened() throws Exception {
    Map<?, ?> metrics = (Map<?, ?>) PrivateFields.read(target.getMetricGroup(), "metrics");
    metrics.forEach(
        (name, metric) -> {
          if (name.toString().endsWith("LateRecordsDropped") && metric instanceof Counter counter) {
            dropped.add(counter);
          }
        });
    if (target instanceof AbstractUdfStreamOperator<?, ?> operator
        && operator.getUserFunction() instanceof RowTimeIntervalJoin join) {
      intervalJoin = new IntervalJoinClock(operator, join, time);
    }
  }

  private void process(int input, Method method, Object[] arguments) throws Exception {
    RowData row = (RowData) ((StreamRecord<?>) arguments[0]).getValue();
    String lateness = lateness(input, row);
    long before = dropped();
    rejects.retracting(RowDataUtil.isRetractMsg(row));
    proceed(method, arguments);
    rejects.retracting(false);
    if (dropped() > before) {
      rejects.reject(input, row, "late: time had passed it, so the query left it out");
    } else if (lateness != null) {
      rejects.reject(input, row, "late: " + lateness);
    }
  }

  private long dropped() {
    long count = 0;
    for (Counter counter : dropped) {
      count += counter.getCount();
    }
    return count;
  }

  private @Nullable String lateness(int input, RowData row) {
    long watermark = time.getCombinedWatermark();
    if (slices != null) {
      long end = slices.assignSliceEnd(row, ClockService.ofSystem());
      return TimeWindowUtil.isWindowFired(end, watermark, windowZone)
          ? "the query left it out of those of its windows that had closed"
          : null;
    }
    if (eventTimes[input] < 0) {
      return null;
    }
    long millis = row.getTimestamp(eventTimes[input], 3).getMillisecond();
    if (target instanceof RowTimeSortOperator && millis <= watermark) {
      return "time had passed it, so the query could not put it in order";
    }
    boolean missesRows =
        intervalJoin != null
            ? intervalJoin.arrivesLate(input, millis)
            : target instanceof TemporalRowTimeJoinOperator && millis <= watermark;
    return missesRows
        ? "time had passed it, so the query's join may lack some of its matches"
        : null;
  }
}

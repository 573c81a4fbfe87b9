package dev.tenon.jobs.kafka.source.time;

import java.time.ZoneId;
import java.time.ZonedDateTime;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * How far some partitions have come, in milliseconds.
 *
 * @param low the least watermark of those that are not idle, or {@link #NONE}
 * @param behind the least watermark of those that have records still to be read, or {@link #NONE}
 * @param newest the newest event time that any has seen
 * @param lastRecord when any last had a record, by the wall clock
 */
record PartitionTimes(long low, long behind, long newest, long lastRecord) {
  static final long NONE = Long.MAX_VALUE;
  static final PartitionTimes OF_NO_PARTITION = new PartitionTimes(NONE, NONE, Long.MIN_VALUE, 0);
  static final PartitionTimes UNKNOWN =
      new PartitionTimes(Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE, 0);

  static PartitionTimes of(long @Nullable [] array) {
    return array == null ? UNKNOWN : new PartitionTimes(array[0], array[1], array[2], array[3]);
  }

  long[] toArray() {
    return new long[] {low, behind, newest, lastRecord};
  }

  PartitionTimes and(PartitionTimes other) {
    return new PartitionTimes(
        Math.min(low, other.low),
        Math.min(behind, other.behind),
        Math.max(newest, other.newest),
        Math.max(lastRecord, other.lastRecord));
  }

  boolean allIdle() {
    return low == NONE;
  }

  /** The same moments on the clocks of another zone. */
  PartitionTimes moved(ZoneId from, ZoneId to) {
    return from.equals(to)
        ? this
        : new PartitionTimes(
            moved(low, from, to), moved(behind, from, to), moved(newest, from, to), lastRecord);
  }

  private static long moved(long time, ZoneId from, ZoneId to) {
    if (time == NONE || time == Long.MIN_VALUE) {
      return time;
    }
    ZonedDateTime moment = TimestampData.fromEpochMillis(time).toLocalDateTime().atZone(from);
    return TimestampData.fromLocalDateTime(moment.withZoneSameInstant(to).toLocalDateTime())
        .getMillisecond();
  }
}

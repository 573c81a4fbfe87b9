package dev.tenon.jobs.kafka.source.time;

import org.apache.flink.table.data.TimestampData;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Finds a partition's {@link PartitionActivity}. A record counts when it arrives; in a backlog,
 * which arrives as fast as it can be read, at its Kafka timestamp. Of the first load only the end
 * of a feed that is still running counts: records of the last minutes whose times keep pace with
 * their timestamps.
 */
public final class ActivityMeter {
  private static final long RECENT_MILLIS = 300_000;
  private static final long PACE_MILLIS = 2000;

  /** After a longer wait between two polls, what arrives has been lying in the topic. */
  private static final long LIVE_MILLIS = 1000;

  /** Finer steps would tell nothing, and cost an object for each record of a backlog. */
  private static final long STEP_MILLIS = 100;

  private final long loadEnd;
  private PartitionActivity activity;
  private long liveUntil;
  private long countedAt;
  private long delay;

  public ActivityMeter(PartitionActivity activity, long loadEnd) {
    this.activity = activity;
    this.loadEnd = loadEnd;
  }

  /** Takes a record, with the partition's newest event time after it. */
  public void count(ConsumerRecord<?, ?> record, @Nullable TimestampData newest, long now) {
    long moment = now < liveUntil ? now : Math.min(record.timestamp(), now);
    if (newest == null || moment - countedAt < STEP_MILLIS) {
      return;
    }
    countedAt = moment;
    long delayBefore = delay;
    delay = moment - newest.getMillisecond();
    if (record.offset() >= loadEnd
        || (now - moment < RECENT_MILLIS && Math.abs(delay - delayBefore) < PACE_MILLIS)) {
      activity = activity.with(moment);
    }
  }

  public void polled(boolean backlog, long now) {
    liveUntil = backlog ? 0 : now + LIVE_MILLIS;
  }

  public PartitionActivity activity() {
    return activity;
  }

  public void forget() {
    activity = activity.notBusy();
  }
}

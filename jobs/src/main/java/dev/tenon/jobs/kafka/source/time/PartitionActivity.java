package dev.tenon.jobs.kafka.source.time;

/**
 * When a partition has lately had records, in milliseconds of the wall clock.
 *
 * @param last when it had its last
 * @param seconds one bit for each of the ten seconds up to then, set if it had a record in it
 */
public record PartitionActivity(long last, int seconds) {
  public static final PartitionActivity NONE = new PartitionActivity(0, 0);

  private static final int WINDOW_SECONDS = 10;

  /** A busy feed that comes back from an outage is still busy, unless that keeps happening. */
  private static final int LONGEST_STEP_WHEN_BUSY = 3;

  /** After one more record. */
  PartitionActivity with(long moment) {
    if (moment <= last) {
      return this;
    }
    long step =
        Math.min(moment / 1000 - last / 1000, isBusy() ? LONGEST_STEP_WHEN_BUSY : WINDOW_SECONDS);
    return new PartitionActivity(moment, ((seconds << step) | 1) & ((1 << WINDOW_SECONDS) - 1));
  }

  /** Whether it had records in most of those seconds. */
  boolean isBusy() {
    return Integer.bitCount(seconds) > WINDOW_SECONDS / 2;
  }

  PartitionActivity notBusy() {
    return new PartitionActivity(last, 0);
  }
}

package dev.tenon.jobs.pipeline;

import dev.tenon.schemas.spec.Durations;
import java.io.Serializable;
import java.time.Duration;

/**
 * How long a step waits for a partition that has no records.
 *
 * @param idleAfter for any partition
 * @param stallAfter for a busy one that has stopped while others go on
 */
public record IdleTimeouts(Duration idleAfter, Duration stallAfter) implements Serializable {
  public static final IdleTimeouts DEFAULT =
      new IdleTimeouts(Duration.ofSeconds(5), Duration.ofMinutes(5));
  private static final Duration NEVER = Duration.ofDays(1_000_000);

  /** An {@code idle-after} that the user wrote holds for busy partitions too. */
  public static IdleTimeouts ofIdleAfter(String text) {
    return new IdleTimeouts(duration(text), Duration.ZERO);
  }

  public IdleTimeouts withStallAfter(String text) {
    return new IdleTimeouts(idleAfter, duration(text));
  }

  private static Duration duration(String text) {
    Duration duration = text.equals("never") ? NEVER : Durations.parse(text);
    return duration.compareTo(NEVER) < 0 ? duration : NEVER;
  }
}

package dev.tenon.operators.resample;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Edges that are whole days or months apart on a zone's clocks. An edge that the clocks skip comes
 * later by the length of the gap, and of one that they show twice the first counts.
 */
final class CalendarEdges implements Edges {
  private static final long serialVersionUID = 1L;

  private record Bucket(Instant start, Instant end) {}

  private final LocalDateTime origin;
  private final Duration offset;
  private final ZoneId zone;
  private final ChronoUnit unit;
  private final int count;
  private transient @Nullable Bucket recent;

  /** The offset moves each edge on the clock, so 17 hours is 17:00 also when the clocks change. */
  CalendarEdges(LocalDateTime origin, Period every, Duration offset, ZoneId zone) {
    this.origin = origin;
    this.offset = offset;
    this.zone = zone;
    this.unit = every.getDays() > 0 ? ChronoUnit.DAYS : ChronoUnit.MONTHS;
    this.count = every.getDays() + every.getMonths();
  }

  @Override
  public Instant atOrBefore(Instant time) {
    return bucketOf(time).start;
  }

  @Override
  public Instant after(Instant edge) {
    return bucketOf(edge).end;
  }

  private Bucket bucketOf(Instant time) {
    Bucket bucket = recent;
    if (bucket == null || time.isBefore(bucket.start) || !time.isBefore(bucket.end)) {
      long number = unit.between(origin, LocalDateTime.ofInstant(time, zone).minus(offset)) / count;
      while (edge(number).isAfter(time)) {
        number--;
      }
      while (!edge(number + 1).isAfter(time)) {
        number++;
      }
      bucket = new Bucket(edge(number), edge(number + 1));
      recent = bucket;
    }
    return bucket;
  }

  private Instant edge(long number) {
    return origin.plus(number * count, unit).plus(offset).atZone(zone).toInstant();
  }

  @Override
  public Duration longest() {
    Duration clockChange = Duration.ofHours(zone.getRules().isFixedOffset() ? 0 : 2);
    return Duration.ofDays((unit == ChronoUnit.DAYS ? 1L : 31L) * count).plus(clockChange);
  }

  @Override
  public boolean areMultiplesOf(Duration step) {
    // A zone's offset changes by whole seconds.
    Duration apart = zone.getRules().isFixedOffset() ? Duration.ofDays(1) : Duration.ofSeconds(1);
    return new FixedEdges(edge(0), apart).areMultiplesOf(step);
  }
}

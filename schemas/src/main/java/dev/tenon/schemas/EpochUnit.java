package dev.tenon.schemas;

import java.time.LocalDate;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** The units in which records count a time from 1970. */
public enum EpochUnit {
  SECONDS(1),
  MILLIS(1_000),
  MICROS(1_000_000),
  NANOS(1_000_000_000);

  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  private static final int INFINITE_DAY = (int) LAST_DAY + 1;
  private static final int NEGATIVE_INFINITE_DAY = (int) FIRST_DAY - 1;

  private final long perSecond;
  private final long nanos;

  EpochUnit(long perSecond) {
    this.perSecond = perSecond;
    this.nanos = 1_000_000_000 / perSecond;
  }

  /** The coarsest unit that holds every value of a timestamp type. */
  public static EpochUnit of(LogicalType timestamp) {
    return values()[(LogicalTypeChecks.getPrecision(timestamp) + 2) / 3];
  }

  /** Whether a day, counted from 1970, is in the years 1 to 9999. */
  public static boolean isDay(long day) {
    return day >= FIRST_DAY && day <= LAST_DAY;
  }

  /**
   * A stored day. The ends of its range are the infinities, as DuckDB and PostgreSQL write them.
   */
  public static int day(int stored) {
    if (stored != Integer.MAX_VALUE && stored > -Integer.MAX_VALUE) {
      return stored;
    }
    return stored > 0 ? INFINITE_DAY : NEGATIVE_INFINITE_DAY;
  }

  /** The reverse of {@link #day}. */
  public static int storedDay(int day) {
    return day == INFINITE_DAY
        ? Integer.MAX_VALUE
        : day == NEGATIVE_INFINITE_DAY ? -Integer.MAX_VALUE : day;
  }

  /**
   * The time that a count stands for. The ends of its range are the infinities, and any other time
   * outside the years 1 to 9999 is refused.
   */
  public TimestampData time(long count) {
    if (this == MILLIS && isDay(Math.floorDiv(count, 86_400_000))) {
      return TimestampData.fromEpochMillis(count);
    }
    if (count == Long.MAX_VALUE
        || count == -Long.MAX_VALUE
        || (count == Long.MIN_VALUE && this != NANOS)) {
      return count > 0 ? Times.INFINITY : Times.NEGATIVE_INFINITY;
    }
    long second = Math.floorDiv(count, perSecond);
    if (!isDay(Math.floorDiv(second, 86_400))) {
      throw new UserException(
          "%d %s from 1970 is outside the years 1 to 9999".formatted(count, Choices.spell(this)));
    }
    long nano = Math.floorMod(count, perSecond) * nanos;
    return TimestampData.fromEpochMillis(
        second * 1000 + nano / 1_000_000, (int) (nano % 1_000_000));
  }

  /** The count of a time; one that is finer than the unit, or needs over 64 bits, is refused. */
  public long count(TimestampData time) {
    if (Times.isInfinite(time)) {
      return time.getMillisecond() > 0 ? Long.MAX_VALUE : -Long.MAX_VALUE;
    }
    long second = Math.floorDiv(time.getMillisecond(), 1000);
    long nano =
        Math.floorMod(time.getMillisecond(), 1000) * 1_000_000L + time.getNanoOfMillisecond();
    long count = second * perSecond + nano / nanos;
    if (nano % nanos != 0 || Math.floorDiv(count, perSecond) != second) {
      throw new UserException(
          "%s cannot be counted in 64 bits of %s".formatted(time, Choices.spell(this)));
    }
    return count;
  }
}

package dev.tenon.schemas;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Moves times between Flink's types and between zones, without loss and without guessing. */
public final class Times {
  private static final long DAY_MILLIS = 86_400_000;

  /** Later than every time: the first midnight after the years 1 to 9999. */
  public static final TimestampData INFINITY = TimestampData.fromEpochMillis(253_402_300_800_000L);

  /** Earlier than every time: the last midnight before the year 1. */
  public static final TimestampData NEGATIVE_INFINITY =
      TimestampData.fromEpochMillis(-62_135_683_200_000L);

  private Times() {}

  /** Whether a time is one of the infinities, which are the same in every zone. */
  public static boolean isInfinite(TimestampData time) {
    return time.equals(INFINITY) || time.equals(NEGATIVE_INFINITY);
  }

  public static boolean isZoned(LogicalType type) {
    return type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
  }

  /** A date as its midnight, a time of day as that time on 1970-01-01, a timestamp as it is. */
  public static TimestampData timestamp(Object value, LogicalType type) {
    return value instanceof Integer count
        ? TimestampData.fromEpochMillis(type.is(LogicalTypeRoot.DATE) ? count * DAY_MILLIS : count)
        : (TimestampData) value;
  }

  /** The reverse of {@link #timestamp}, or null if the type is too coarse for the time. */
  public static @Nullable Object exactly(TimestampData time, LogicalType type) {
    long millis = time.getMillisecond();
    int nanos = time.getNanoOfMillisecond();
    if (type.is(LogicalTypeRoot.DATE)) {
      return nanos == 0 && millis % DAY_MILLIS == 0 ? (Object) (int) (millis / DAY_MILLIS) : null;
    }
    if (type.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)) {
      return nanos == 0 ? (Object) (int) millis : null;
    }
    // Flink stores no nanoseconds for up to three digits, and all of them otherwise.
    int precision = LogicalTypeChecks.getPrecision(type);
    return nanos == 0 || precision > 6 || (precision > 3 && nanos % 1000 == 0) ? time : null;
  }

  /** The instant at which a zone's clocks show a time. One shown twice, or never, is refused. */
  public static TimestampData placeIn(ZoneId zone, TimestampData zoneless) {
    if (isInfinite(zoneless)) {
      return zoneless;
    }
    LocalDateTime local = zoneless.toLocalDateTime();
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
    if (offsets.size() != 1) {
      throw new UserException(
              "the time %s %s in %s, since the clocks change"
                  .formatted(local, offsets.isEmpty() ? "does not occur" : "occurs twice", zone))
          .hint(
              "write the times with their offsets, or give a fixed offset such as +01:00 as the timezone");
    }
    return TimestampData.fromInstant(local.toInstant(offsets.get(0)));
  }

  /** What a zone's clocks show at an instant. */
  public static TimestampData onClockOf(ZoneId zone, TimestampData instant) {
    return isInfinite(instant)
        ? instant
        : TimestampData.fromLocalDateTime(LocalDateTime.ofInstant(instant.toInstant(), zone));
  }
}

package dev.tenon.operators.resample;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.BucketLength;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.text.TimeText;
import dev.tenon.schemas.text.WrittenTime;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.TypeFamily;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Cuts a time column into buckets. A bucket is known by its left edge. */
final class Buckets implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Duration DAY = Duration.ofDays(1);
  private static final LocalDate FIRST_MONDAY = LocalDate.of(1970, 1, 5);

  private final Edges edges;
  private final boolean closedRight;
  private final boolean labelRight;
  private final LogicalType labelType;

  Buckets(ColumnRef time, Resample spec) {
    edges =
        spec.every() instanceof BucketLength.Fixed fixed
            ? new FixedEdges(origin(time, spec).plus(spec.offset()), fixed.duration())
            : calendar(time, spec, (BucketLength.Calendar) spec.every());
    closedRight = spec.closed() == Resample.Edge.RIGHT;
    labelRight = spec.label() == Resample.Edge.RIGHT;
    labelType = labelType(time);
  }

  /** The zone whose calendar cuts a column. A zoneless time is on its own clock already. */
  static ZoneId calendarZone(Column time, Resample spec) {
    return Times.isZoned(time.type())
        ? requireNonNullElse(zone(time, spec), ZoneOffset.UTC).normalized()
        : ZoneOffset.UTC;
  }

  private static @Nullable ZoneId zone(Column time, Resample spec) {
    return spec.zone() != null ? spec.zone() : time.zone();
  }

  private static Edges calendar(ColumnRef time, Resample spec, BucketLength.Calendar every) {
    ZoneId zone = calendarZone(time.column(), spec);
    LocalDateTime origin =
        spec.origin() != null
            ? LocalDateTime.ofInstant(origin(time, spec), zone)
            : (every.unit() == BucketLength.Unit.WEEK ? FIRST_MONDAY : LocalDate.EPOCH)
                .atStartOfDay();
    return new CalendarEdges(origin, every.period(), spec.offset(), zone);
  }

  private static Instant origin(ColumnRef time, Resample spec) {
    if (spec.origin() == null) {
      return Instant.EPOCH;
    }
    WrittenTime origin = TimeText.literal(spec.origin());
    boolean zoned = origin.shape() == WrittenTime.Shape.ZONED;
    if (zoned == Times.isZoned(time.column().type()) || TypeFamily.isEmpty(time.column())) {
      return origin.timestamp().toInstant();
    }
    ZoneId zone = zone(time.column(), spec);
    if (zone == null) {
      throw new UserException(
              "cannot start buckets of %s at %s: only one has a time zone"
                  .formatted(time, UserException.quote(spec.origin())))
          .hint(
              "write the origin %s an offset, or give a timezone"
                  .formatted(zoned ? "without" : "with"));
    }
    return (zoned
            ? Times.onClockOf(zone, origin.timestamp())
            : Times.placeIn(zone, origin.timestamp()))
        .toInstant();
  }

  /** The column's own type where that can hold every edge, and otherwise a finer one. */
  private LogicalType labelType(ColumnRef time) {
    LogicalType type = time.column().type();
    boolean wholeMillis = edges.areMultiplesOf(Duration.ofMillis(1));
    if (TypeFamily.of(time.column()) == TypeFamily.CLOCK) {
      if (!wholeMillis) {
        throw new UserException("buckets of %s must start on whole milliseconds".formatted(time));
      }
      return new TimeType(3);
    }
    if (type.is(LogicalTypeRoot.DATE) && edges.areMultiplesOf(DAY)) {
      return new DateType();
    }
    int needed = wholeMillis ? 3 : edges.areMultiplesOf(Duration.ofNanos(1_000)) ? 6 : 9;
    int precision =
        type.is(LogicalTypeFamily.TIMESTAMP)
            ? Math.max(needed, LogicalTypeChecks.getPrecision(type))
            : needed;
    return Times.isZoned(type)
        ? new LocalZonedTimestampType(precision)
        : new TimestampType(precision);
  }

  LogicalType labelType() {
    return labelType;
  }

  /** No bucket is longer. */
  Duration longest() {
    return edges.longest();
  }

  /** The left edge of the bucket that a time is in. */
  TimestampData startOf(TimestampData time) {
    return TimestampData.fromInstant(
        edges.atOrBefore(time.toInstant().minusNanos(closedRight ? 1 : 0)));
  }

  /** The last time that is in a bucket. */
  TimestampData lastOf(TimestampData start) {
    return TimestampData.fromInstant(
        edges.after(start.toInstant()).minusNanos(closedRight ? 0 : 1));
  }

  /** The edge that a bucket's result shows, as a value of {@link #labelType()}. */
  Object label(TimestampData start) {
    TimestampData edge =
        labelRight ? TimestampData.fromInstant(edges.after(start.toInstant())) : start;
    if (labelType.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)) {
      return (int) Math.floorMod(edge.getMillisecond(), DAY.toMillis());
    }
    return requireNonNull(Times.exactly(edge, labelType));
  }
}

package dev.tenon.operators.resample;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.text.TimeText;
import dev.tenon.schemas.text.WrittenTime;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Family;
import java.io.Serializable;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoField;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Cuts time into buckets of one length. A bucket is known by its left edge. */
final class Buckets implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final long DAY_MILLIS = 86_400_000;
  private static final BigInteger MILLION = BigInteger.valueOf(1_000_000);

  private final Duration every;
  private final Instant anchor;
  private final boolean closedRight;
  private final boolean labelRight;
  private final boolean wholeMillis;
  private final LogicalType labelType;

  Buckets(ColumnRef time, Resample spec) {
    every = spec.every();
    anchor = origin(time, spec).plus(spec.offset());
    closedRight = spec.closed() == Resample.Edge.RIGHT;
    labelRight = spec.label() == Resample.Edge.RIGHT;
    wholeMillis = edgesAreMultiplesOf(1_000_000);
    labelType = labelType(time);
  }

  private static Instant origin(ColumnRef time, Resample spec) {
    if (spec.origin() == null) {
      return Instant.EPOCH;
    }
    WrittenTime origin = TimeText.literal(spec.origin());
    boolean zoned = origin.shape() == WrittenTime.Shape.ZONED;
    if (zoned == Times.isZoned(time.column().type()) || Family.isEmpty(time.column())) {
      return origin.timestamp().toInstant();
    }
    ZoneId zone = spec.zone();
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
    if (Family.of(time.column()) == Family.CLOCK) {
      if (!wholeMillis) {
        throw new UserException("buckets of %s must start on whole milliseconds".formatted(time));
      }
      return new TimeType(3);
    }
    if (type.is(LogicalTypeRoot.DATE)
        && wholeMillis
        && every.toMillis() % DAY_MILLIS == 0
        && anchor.toEpochMilli() % DAY_MILLIS == 0) {
      return new DateType();
    }
    int needed = wholeMillis ? 3 : edgesAreMultiplesOf(1_000) ? 6 : 9;
    int precision =
        type.is(LogicalTypeFamily.TIMESTAMP)
            ? Math.max(needed, LogicalTypeChecks.getPrecision(type))
            : needed;
    return Times.isZoned(type)
        ? new LocalZonedTimestampType(precision)
        : new TimestampType(precision);
  }

  private boolean edgesAreMultiplesOf(int nanos) {
    return every.toNanosPart() % nanos == 0 && anchor.get(ChronoField.NANO_OF_SECOND) % nanos == 0;
  }

  LogicalType labelType() {
    return labelType;
  }

  /** The left edge of the bucket that a time is in. */
  TimestampData startOf(TimestampData time) {
    if (wholeMillis) {
      long millis =
          time.getMillisecond() - (closedRight && time.getNanoOfMillisecond() == 0 ? 1 : 0);
      return TimestampData.fromEpochMillis(
          millis - Math.floorMod(millis - anchor.toEpochMilli(), every.toMillis()));
    }
    // Nanoseconds over ten thousand years do not fit a long.
    Instant inside = time.toInstant().minusNanos(closedRight ? 1 : 0);
    BigInteger[] past =
        nanos(Duration.between(anchor, inside)).mod(nanos(every)).divideAndRemainder(MILLION);
    return TimestampData.fromInstant(
        inside.minusMillis(past[0].longValue()).minusNanos(past[1].longValue()));
  }

  private static BigInteger nanos(Duration duration) {
    return BigInteger.valueOf(duration.toSeconds())
        .multiply(BigInteger.valueOf(1_000_000_000))
        .add(BigInteger.valueOf(duration.toNanosPart()));
  }

  /** The last time that is in a bucket. */
  TimestampData lastOf(TimestampData start) {
    return TimestampData.fromInstant(start.toInstant().plus(every).minusNanos(closedRight ? 0 : 1));
  }

  /** The edge that a bucket's result shows, as a value of {@link #labelType()}. */
  Object label(TimestampData start) {
    TimestampData edge =
        labelRight ? TimestampData.fromInstant(start.toInstant().plus(every)) : start;
    if (labelType.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)) {
      return (int) Math.floorMod(edge.getMillisecond(), DAY_MILLIS);
    }
    return requireNonNull(Times.exactly(edge, labelType));
  }
}

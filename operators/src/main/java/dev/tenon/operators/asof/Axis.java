package dev.tenon.operators.asof;

import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.spec.Tolerance;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.Family;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * The line on which an as-of join measures: times to the nanosecond, or numbers. A point is a value
 * of a {@link Comparison.Domain}. Distances are exact, so nothing overflows or rounds.
 */
final class Axis implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Comparison.Reader left;
  private final Comparison.Reader right;
  private final @Nullable Duration longestTime;
  private final @Nullable BigDecimal longestNumber;

  /** Refuses columns that are not both times or both numbers, and a tolerance of the other kind. */
  Axis(ColumnRef leftColumn, ColumnRef rightColumn, AsOf spec) {
    List<ColumnRef> columns = List.of(leftColumn, rightColumn);
    List<ColumnRef> filled = columns.stream().filter(ref -> !Family.isEmpty(ref.column())).toList();
    filled.forEach(
        ref ->
            Family.require(
                ref, "join on", "times or numbers", Family.TIME, Family.CLOCK, Family.NUMBER));
    if (filled.stream().map(ref -> Family.of(ref.column())).distinct().count() > 1) {
      throw new UserException("cannot compare %s with %s".formatted(leftColumn, rightColumn))
          .hint("give them one type, with --type or a CAST in select");
    }
    Comparison comparison = new Comparison(columns, spec.zone());
    left = comparison.reader(0);
    right = comparison.reader(1);
    Tolerance tolerance = filled.isEmpty() ? null : spec.tolerance();
    boolean times = comparison.domain() == Comparison.Domain.TIME;
    longestTime = tolerance != null && times ? duration(tolerance, filled.get(0)) : null;
    longestNumber = tolerance != null && !times ? amount(tolerance, filled) : null;
  }

  private static Duration duration(Tolerance tolerance, ColumnRef column) {
    if (tolerance instanceof Tolerance.OfTime time) {
      return time.duration();
    }
    BigDecimal amount = ((Tolerance.OfNumber) tolerance).amount();
    if (amount.signum() != 0) {
      throw new UserException(
              "the tolerance %s needs a unit, since %s holds times".formatted(amount, column))
          .hint("add one of ns, us, ms, s, min, h, d");
    }
    return Duration.ZERO;
  }

  /** Against a float column, the tolerance 0.1 reaches that column's nearest value to 0.1. */
  private static BigDecimal amount(Tolerance tolerance, List<ColumnRef> columns) {
    if (tolerance instanceof Tolerance.OfTime time) {
      throw new UserException(
              "the tolerance %s is a duration, but %s holds numbers"
                  .formatted(Durations.print(time.duration()), columns.get(0)))
          .hint("give the tolerance as a plain number, in the column's own unit");
    }
    BigDecimal written = ((Tolerance.OfNumber) tolerance).amount();
    BigDecimal amount = written;
    for (ColumnRef ref : columns) {
      double nearest =
          ref.column().type().is(LogicalTypeRoot.FLOAT)
              ? written.floatValue()
              : written.doubleValue();
      if (Comparison.isBinaryFloat(ref.column())
          && Double.isFinite(nearest)
          && written.stripTrailingZeros().scale() > 0) {
        amount = amount.max(new BigDecimal(nearest));
      }
    }
    return amount;
  }

  Comparison.Reader left() {
    return left;
  }

  Comparison.Reader right() {
    return right;
  }

  /** The tolerance, if there is one and the points are times. */
  @Nullable Duration longestTime() {
    return longestTime;
  }

  /** A row's point, or null if it has none. NaN is nowhere on the line. */
  static @Nullable Object point(Comparison.Reader side, RowData row) {
    Object point = side.read(row);
    return point instanceof Double number && number.isNaN() ? null : point;
  }

  boolean hasTolerance() {
    return longestTime != null || longestNumber != null;
  }

  boolean isWithinTolerance(Object earlier, Object later) {
    if (longestTime != null) {
      return timeBetween(earlier, later).compareTo(longestTime) <= 0;
    }
    BigDecimal distance = numberBetween(earlier, later);
    return distance != null && distance.compareTo(longestNumber) <= 0;
  }

  /** Whether a point is strictly closer to the one after it than to the one before. */
  boolean isCloserToAfter(Object before, Object point, Object after) {
    if (point instanceof TimestampData) {
      return timeBetween(point, after).compareTo(timeBetween(before, point)) < 0;
    }
    BigDecimal back = numberBetween(before, point);
    BigDecimal ahead = numberBetween(point, after);
    return ahead != null && (back == null || ahead.compareTo(back) < 0);
  }

  private static Duration timeBetween(Object earlier, Object later) {
    TimestampData from = (TimestampData) earlier;
    TimestampData to = (TimestampData) later;
    return Duration.ofMillis(to.getMillisecond())
        .minusMillis(from.getMillisecond())
        .plusNanos(to.getNanoOfMillisecond() - (long) from.getNanoOfMillisecond());
  }

  /** Null if the distance is infinite. */
  private static @Nullable BigDecimal numberBetween(Object earlier, Object later) {
    if (isInfinite(earlier) || isInfinite(later)) {
      return earlier.equals(later) ? BigDecimal.ZERO : null;
    }
    return exact(later).subtract(exact(earlier));
  }

  private static boolean isInfinite(Object point) {
    return point instanceof Double number && number.isInfinite();
  }

  private static BigDecimal exact(Object point) {
    return point instanceof BigDecimal number ? number : Numbers.exact(point);
  }
}

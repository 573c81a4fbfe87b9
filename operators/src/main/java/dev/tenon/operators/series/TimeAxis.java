package dev.tenon.operators.series;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Offset;
import dev.tenon.schemas.spec.Tolerance;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.TypeFamily;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * The line on which a join in time measures: times to the nanosecond, or numbers. A point is a
 * value of a {@link Comparison.Domain}. Distances are exact, so nothing overflows or rounds.
 */
public final class TimeAxis implements Serializable {
  private static final long serialVersionUID = 1L;

  private final List<PointReader> readers;
  private final Comparison.Domain domain;

  /** The columns that have a value, and so a say in what the points are. For planning only. */
  private final transient List<ColumnRef> filled;

  /**
   * Refuses columns that are not all times or all numbers.
   *
   * @param sources for each kind of point, its column or its date and time of day
   */
  public TimeAxis(List<List<ColumnRef>> sources, @Nullable ZoneId zone) {
    List<ColumnRef> columns =
        Comparison.byValue(sources.stream().map(TimeAxis::asOneColumn).toList());
    filled = columns.stream().filter(ref -> !TypeFamily.isEmpty(ref.column())).toList();
    for (ColumnRef ref : filled) {
      TypeFamily.require(
          ref, "join on", "times or numbers", TypeFamily.TIME, TypeFamily.CLOCK, TypeFamily.NUMBER);
    }
    for (ColumnRef ref : filled) {
      if (TypeFamily.of(ref.column()) != TypeFamily.of(filled.get(0).column())) {
        throw TypeFamily.mismatch("compare", filled.get(0), ref);
      }
    }
    Comparison comparison = new Comparison(columns, zone);
    domain = comparison.domain();
    readers =
        IntStream.range(0, sources.size())
            .mapToObj(i -> reader(sources.get(i), comparison.reader(i)))
            .toList();
  }

  /** Some columns of a table, as a source of points. */
  public static List<ColumnRef> source(TableSchema table, List<String> names, String action) {
    return Arrays.stream(table.positions(names, action))
        .mapToObj(at -> new ColumnRef(table, at))
        .toList();
  }

  private static ColumnRef asOneColumn(List<ColumnRef> source) {
    ColumnRef first = source.get(0);
    if (source.size() == 1) {
      return first;
    }
    ColumnRef clock = source.get(1);
    boolean isDate =
        TypeFamily.of(first.column()) == TypeFamily.TIME && !Times.isZoned(first.column().type());
    if (!(isDate || TypeFamily.isEmpty(first.column()))
        || !(TypeFamily.of(clock.column()) == TypeFamily.CLOCK
            || TypeFamily.isEmpty(clock.column()))) {
      TypeFamily.require(
          first, "join on", "dates", TypeFamily.TIME, TypeFamily.CLOCK, TypeFamily.NUMBER);
      throw new UserException(
              "cannot join on %s and %s: two time columns are a date and then a time of day"
                  .formatted(first, clock))
          .hint("columns that must be equal go in by");
    }
    Column both =
        Column.of(first.column().name() + ", " + clock.column().name(), new TimestampType(9));
    return source.stream()
        .filter(ref -> TypeFamily.isEmpty(ref.column()))
        .findFirst()
        .orElse(new ColumnRef(TableSchema.of(first.table().label(), List.of(both)), 0));
  }

  private static PointReader reader(List<ColumnRef> source, Comparison.Reader compared) {
    IntFunction<Comparison.Reader> alone =
        i -> new Comparison(List.of(source.get(i)), null).reader(0);
    return source.size() == 1
        ? new PointReader.OfColumn(compared)
        : new PointReader.OfDateAndClock(alone.apply(0), alone.apply(1), compared.zone());
  }

  /** The reader of one source, by its place in the list that was given. */
  public PointReader reader(int source) {
    return readers.get(source);
  }

  public Comparison.Domain domain() {
    return domain;
  }

  /**
   * Refuses a duration for numbers, and a number for times. Against a float column, 0.1 is that
   * column's nearest value to 0.1.
   *
   * @param what its name in a refusal, such as "the horizon"
   */
  public BoundOffset shift(Offset offset, String what) {
    boolean isDuration = offset.size() instanceof Tolerance.OfTime;
    if (filled.isEmpty() ? isDuration : domain == Comparison.Domain.TIME) {
      if (!isDuration && offset.amount().signum() != 0) {
        throw new UserException(
                "%s %s needs a unit, since %s holds times".formatted(what, offset, filled.get(0)))
            .hint("add one of ns, us, ms, s, min, h, d");
      }
      Duration size =
          offset.size() instanceof Tolerance.OfTime time ? time.duration() : Duration.ZERO;
      return BoundOffset.OfTime.of(offset.isNegative() ? size.negated() : size);
    }
    if (isDuration) {
      throw new UserException(
              "%s %s is a duration, but %s holds numbers".formatted(what, offset, filled.get(0)))
          .hint("give it as a plain number, in the column's own unit")
          .hint("or, if the numbers count from 1970, read them as times with --time-format epoch");
    }
    BigDecimal written = offset.amount();
    return new BoundOffset.OfNumber(
        filled.stream()
            .map(ColumnRef::column)
            .filter(
                column ->
                    Comparison.isBinaryFloat(column) && written.stripTrailingZeros().scale() > 0)
            .map(
                column ->
                    column.type().is(LogicalTypeRoot.FLOAT)
                        ? (double) written.floatValue()
                        : written.doubleValue())
            .filter(Double::isFinite)
            .map(BigDecimal::new)
            .max(Comparator.comparing(BigDecimal::abs))
            .orElse(written));
  }

  /** Like {@link #shift}, but never less than what was written. */
  public BoundOffset reach(Tolerance tolerance) {
    Offset offset = new Offset(false, tolerance, tolerance.text());
    BoundOffset shift = shift(offset, "the tolerance");
    return shift instanceof BoundOffset.OfNumber number
        ? new BoundOffset.OfNumber(number.amount().max(offset.amount()))
        : shift;
  }

  /** Orders two points, shifted or not. */
  public static int compare(Object one, Object other) {
    if (one instanceof TimestampData time) {
      return time.compareTo((TimestampData) other);
    }
    if (one instanceof Long first && other instanceof Long second) {
      return Long.compare(first, second);
    }
    if (one instanceof Double first && other instanceof Double second) {
      return Double.compare(first, second);
    }
    if (isInfinite(one) || isInfinite(other)) {
      return isInfinite(one) ? Double.compare((Double) one, 0) : Double.compare(0, (Double) other);
    }
    return exact(one).compareTo(exact(other));
  }

  /** Whether a point is strictly closer to the one after it than to the one before. */
  public static boolean isCloserToAfter(Object before, Object point, Object after) {
    if (isInfinite(after) || isInfinite(before)) {
      return !isInfinite(after);
    }
    if (point instanceof TimestampData) {
      return timeBetween(point, after).compareTo(timeBetween(before, point)) < 0;
    }
    return exact(after).subtract(exact(point)).compareTo(exact(point).subtract(exact(before))) < 0;
  }

  private static Duration timeBetween(Object earlier, Object later) {
    TimestampData from = (TimestampData) earlier;
    TimestampData to = (TimestampData) later;
    return Duration.ofMillis(to.getMillisecond())
        .minusMillis(from.getMillisecond())
        .plusNanos(to.getNanoOfMillisecond() - (long) from.getNanoOfMillisecond());
  }

  /** Whether a point is later than all others. */
  public static boolean isOpenEnd(Object point) {
    return point.equals(Times.INFINITY) || point.equals(Double.POSITIVE_INFINITY);
  }

  static boolean isInfinite(Object point) {
    return point instanceof TimestampData time
        ? Times.isInfinite(time)
        : point instanceof Double number && number.isInfinite();
  }

  static BigDecimal exact(Object point) {
    return point instanceof BigDecimal number ? number : Numbers.exact(point);
  }
}

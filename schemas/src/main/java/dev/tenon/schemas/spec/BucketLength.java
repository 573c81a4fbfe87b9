package dev.tenon.schemas.spec;

import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.time.Duration;
import java.time.Period;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How long the buckets of a {@link Resample} are. Its text is what {@link #parse} reads. */
public sealed interface BucketLength extends Serializable {
  /** Reads a whole number of one calendar unit, such as {@code 3mo}, or else a duration. */
  static BucketLength parse(String text) {
    Matcher calendar = Calendar.TEXT.matcher(text);
    if (calendar.matches()) {
      for (Unit unit : Unit.values()) {
        if (unit.symbol.equals(calendar.group(2))) {
          return new Calendar(Integer.parseInt(calendar.group(1)), unit);
        }
      }
    }
    try {
      return new Fixed(Durations.parse(text));
    } catch (UserException e) {
      throw e.hint("a bucket can also be a whole number of d, w, mo, q or y, as in 1mo");
    }
  }

  /** The same time for every bucket. */
  record Fixed(Duration duration) implements BucketLength {
    public Fixed {
      requireAboveZero(!duration.isZero() && !duration.isNegative());
    }

    @Override
    public String toString() {
      boolean readsAsCalendar = duration.equals(Duration.ofDays(duration.toDays()));
      return readsAsCalendar ? duration.toHours() + "h" : Durations.print(duration);
    }
  }

  /** Whole units of a calendar, so a day may have 23 or 25 hours. */
  record Calendar(int count, Unit unit) implements BucketLength {
    private static final Pattern TEXT = Pattern.compile("\\s*(\\d{1,4})\\s*([a-z]+)\\s*");

    public Calendar {
      requireAboveZero(count > 0);
    }

    /** Days or months, never both. */
    public Period period() {
      return unit.period.multipliedBy(count);
    }

    @Override
    public String toString() {
      return count + unit.symbol;
    }
  }

  /** The units of a calendar. */
  enum Unit {
    DAY("d", Period.ofDays(1)),
    /** From Monday. */
    WEEK("w", Period.ofDays(7)),
    MONTH("mo", Period.ofMonths(1)),
    QUARTER("q", Period.ofMonths(3)),
    YEAR("y", Period.ofMonths(12));

    private final String symbol;
    private final Period period;

    Unit(String symbol, Period period) {
      this.symbol = symbol;
      this.period = period;
    }
  }

  private static void requireAboveZero(boolean aboveZero) {
    if (!aboveZero) {
      throw new UserException("a bucket must be longer than zero");
    }
  }
}

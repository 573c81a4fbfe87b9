package dev.tenon.schemas.spec;

import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;

/**
 * A distance from a left row's time, forward or back: a duration for times, a number for numbers.
 *
 * @param text how it was written, without spaces or a plus sign
 */
public record Offset(boolean isNegative, Tolerance size, String text) implements Serializable {
  /** Reads a duration such as {@code -3s} or a number such as {@code 0.5}. */
  public static Offset parse(String written) {
    String text = written.strip().replaceFirst("^\\+", "");
    boolean negative = text.startsWith("-");
    String size = negative ? text.substring(1) : text;
    if (size.isBlank() || size.strip().startsWith("-")) {
      throw new UserException(UserException.quote(written) + " is not a duration or a number")
          .hint("write one such as -5s, 1min or 10");
    }
    return new Offset(negative, Tolerance.parse(size), text.replaceAll("\\s", ""));
  }

  public static Offset of(Duration duration) {
    return parse(Durations.print(duration));
  }

  /** The signed distance, in nanoseconds if it is a duration. */
  public BigDecimal amount() {
    BigDecimal amount =
        size instanceof Tolerance.OfTime time
            ? BigDecimal.valueOf(time.duration().toSeconds())
                .movePointRight(9)
                .add(BigDecimal.valueOf(time.duration().toNanosPart()))
            : ((Tolerance.OfNumber) size).amount();
    return isNegative ? amount.negate() : amount;
  }

  /** As it ends a column's name: {@code minus3s} or {@code 1min}. */
  public String label() {
    return isNegative ? "minus" + text.substring(1) : text;
  }

  @Override
  public String toString() {
    return text;
  }
}

package dev.tenon.schemas.spec;

import dev.tenon.schemas.UserException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes durations such as {@code 250ms} and {@code 1h30min}. */
public final class Durations {
  private static final Pattern PART =
      Pattern.compile("\\s*(\\d{1,19}(?:\\.\\d{1,18})?)\\s*(ns|us|ms|min|s|h|d)\\s*");
  private static final List<String> UNITS = List.of("d", "h", "min", "s", "ms", "us", "ns");
  private static final long[] NANOS = {
    86_400_000_000_000L, 3_600_000_000_000L, 60_000_000_000L, 1_000_000_000, 1_000_000, 1_000, 1
  };
  private static final BigInteger BILLION = BigInteger.valueOf(1_000_000_000);
  private static final Duration LONGEST = Duration.ofDays(10_000 * 366);

  private Durations() {}

  public static Duration parse(String text) {
    BigDecimal nanos = BigDecimal.ZERO;
    Matcher part = PART.matcher(text);
    do {
      if (!part.lookingAt()) {
        throw new UserException(UserException.quote(text) + " is not a duration")
            .hint("write a number and one of ns, us, ms, s, min, h, d, as in 250ms or 1h30min");
      }
      BigDecimal unit = BigDecimal.valueOf(NANOS[UNITS.indexOf(part.group(2))]);
      nanos = nanos.add(new BigDecimal(part.group(1)).multiply(unit));
      part.region(part.end(), text.length());
    } while (part.regionStart() < text.length());

    BigInteger[] seconds = nanos.toBigInteger().divideAndRemainder(BILLION);
    if (nanos.stripTrailingZeros().scale() > 0
        || seconds[0].compareTo(BigInteger.valueOf(LONGEST.toSeconds())) > 0) {
      throw new UserException(
          "the duration "
              + UserException.quote(text)
              + " is not whole nanoseconds up to 10,000 years");
    }
    return Duration.ofSeconds(seconds[0].longValue(), seconds[1].longValue());
  }

  public static String print(Duration duration) {
    StringBuilder text = new StringBuilder(duration.isNegative() ? "-" : "");
    Duration rest = duration.abs();
    for (int i = 0; i < NANOS.length; i++) {
      Duration unit = Duration.ofNanos(NANOS[i]);
      long count = rest.dividedBy(unit);
      if (count > 0) {
        text.append(count).append(UNITS.get(i));
        rest = rest.minus(unit.multipliedBy(count));
      }
    }
    return text.isEmpty() ? "0s" : text.toString();
  }
}

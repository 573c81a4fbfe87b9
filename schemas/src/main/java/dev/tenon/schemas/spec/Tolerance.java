package dev.tenon.schemas.spec;

import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;

/** How far from a left row an as-of match may be, that distance included. */
public sealed interface Tolerance extends Serializable {
  /** For time columns. */
  record OfTime(Duration duration) implements Tolerance {
    public OfTime {
      if (duration.isNegative()) {
        throw new UserException("a tolerance cannot be negative: " + duration);
      }
    }
  }

  /** For numeric columns. */
  record OfNumber(BigDecimal amount) implements Tolerance {
    public OfNumber {
      if (amount.signum() < 0) {
        throw new UserException("a tolerance cannot be negative: " + amount);
      }
    }
  }

  /** As a user would write it. */
  default String text() {
    return this instanceof OfTime time
        ? Durations.print(time.duration())
        : ((OfNumber) this).amount().toString();
  }

  /** Reads a number such as {@code 0.5} or a duration such as {@code 2ms}. */
  static Tolerance parse(String text) {
    return text.strip().matches("[-+]?(\\d{1,40}\\.?\\d{0,40}|\\.\\d{1,40})([eE][-+]?\\d{1,3})?")
        ? new OfNumber(new BigDecimal(text.strip()))
        : new OfTime(Durations.parse(text));
  }
}

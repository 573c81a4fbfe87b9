package dev.tenon.schemas.text;

import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.UserException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads numbers that count from 1970, by the time formats {@code epoch} and {@code epoch-ms}. */
public final class Epochs {
  private static final String BY_SIZE = "epoch";
  private static final List<String> BY_UNIT =
      List.of("epoch-s", "epoch-ms", "epoch-us", "epoch-ns");
  private static final EpochUnit[] UNITS = EpochUnit.values();

  /** The years 1973 to 2200 span less than a factor of 1,000, so no count fits two units. */
  private static final long FIRST_SECOND = 94_694_400;

  private static final long END_SECOND = 7_289_654_400L;

  private Epochs() {}

  public static boolean isFormat(@Nullable String format) {
    return format != null && (format.equals(BY_SIZE) || BY_UNIT.contains(format));
  }

  /** The unit that a format names, or null if each value's size decides. */
  public static @Nullable EpochUnit unitOf(String format) {
    return format.equals(BY_SIZE) ? null : UNITS[BY_UNIT.indexOf(format)];
  }

  /** The unit in which a count is in the years 1973 to 2200, if there is one. */
  public static @Nullable EpochUnit unitOf(long count) {
    long seconds = count;
    for (int unit = 0; seconds >= FIRST_SECOND; unit++, seconds /= 1000) {
      if (seconds < END_SECOND) {
        return UNITS[unit];
      }
    }
    return null;
  }

  /** Null if the text is no number, or no time in the years 1 to 9999. */
  static @Nullable WrittenTime parse(CharSequence text, String format) {
    BigDecimal count = NumberText.exact(text, false);
    count = count != null ? count : NumberText.exact(text, true);
    if (count == null || count.precision() - count.scale() > 19) {
      return null;
    }
    EpochUnit unit = format.equals(BY_SIZE) ? unitOf(count.longValue()) : unitOf(format);
    if (unit == null) {
      return null;
    }
    BigDecimal seconds = count.scaleByPowerOfTen(-3 * unit.ordinal());
    BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
    BigDecimal nano = seconds.subtract(whole).scaleByPowerOfTen(9);
    return whole.precision() <= 18
            && EpochUnit.isDay(Math.floorDiv(whole.longValue(), 86_400))
            && (nano.scale() <= 0 || nano.stripTrailingZeros().scale() <= 0)
        ? new WrittenTime(WrittenTime.Shape.ZONED, whole.longValue(), nano.intValue())
        : null;
  }

  /** The refusal of a number, as a message quotes it, that is no time in a format. */
  static UserException misfit(String quoted, String format) {
    return new UserException(
            "%s is not a time in the format %s, which has the years %s"
                .formatted(quoted, format, format.equals(BY_SIZE) ? "1973 to 2200" : "1 to 9999"))
        .hint(
            "name its unit with --time-format epoch-s, epoch-ms, epoch-us or epoch-ns;"
                + " --null names a value that stands for no time");
  }
}

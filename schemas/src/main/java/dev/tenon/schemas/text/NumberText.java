package dev.tenon.schemas.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers: {@code 12}, {@code -1.5e3}, {@code 1,234.5}, {@code 1.234,5}, {@code NaN}. */
public final class NumberText {
  /** What {@link #plainInteger} returns for any other text. */
  public static final long NOT_PLAIN = Long.MIN_VALUE;

  private static final int LONGEST = 400;
  private static final String SPACES = " \u00a0\u202f'\u2019";
  private static final Pattern WITH_POINT = pattern(',', '.');
  private static final Pattern WITH_COMMA = pattern('.', ',');

  private NumberText() {}

  private static Pattern pattern(char group, char decimal) {
    return Pattern.compile(
        "([-+\u2212]?)(\\d*|[1-9]\\d{0,2}(?:[%c%s]\\d{3})+)(?:[%c](\\d*))?([eE][-+]?\\d{1,3})?"
            .formatted(group, SPACES, decimal));
  }

  /** The value of up to 18 digits with an optional minus and no leading zero. */
  public static long plainInteger(CharSequence text) {
    int length = text.length();
    int start = length > 0 && text.charAt(0) == '-' ? 1 : 0;
    if (length == start
        || length - start > 18
        || (length - start > 1 && text.charAt(start) == '0')) {
      return NOT_PLAIN;
    }
    long value = 0;
    for (int i = start; i < length; i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return NOT_PLAIN;
      }
      value = value * 10 + digit;
    }
    return start == 1 ? -value : value;
  }

  /** The exact value, or null if the text is not a finite number. */
  public static @Nullable BigDecimal exact(CharSequence text, boolean decimalComma) {
    BigDecimal plain = plainDecimal(text, decimalComma ? ',' : '.');
    if (plain != null || text.length() > LONGEST) {
      return plain;
    }
    Matcher parts = (decimalComma ? WITH_COMMA : WITH_POINT).matcher(text.toString().strip());
    if (!parts.matches()) {
      return null;
    }
    String whole = parts.group(2).replaceAll("\\D", "");
    String fraction = Objects.toString(parts.group(3), "");
    if (whole.isEmpty() && fraction.isEmpty()) {
      return null;
    }
    BigDecimal value =
        new BigDecimal(whole + "." + fraction + Objects.toString(parts.group(4), ""));
    return parts.group(1).isEmpty() || parts.group(1).equals("+") ? value : value.negate();
  }

  private static @Nullable BigDecimal plainDecimal(CharSequence text, char point) {
    int length = text.length();
    int start = length > 0 && text.charAt(0) == '-' ? 1 : 0;
    if (length == start || length - start > 18) {
      return null;
    }
    long digits = 0;
    int scale = 0;
    for (int i = start; i < length; i++) {
      char c = text.charAt(i);
      if (c >= '0' && c <= '9') {
        digits = digits * 10 + (c - '0');
      } else if (c == point && scale == 0 && i < length - 1) {
        scale = length - 1 - i;
      } else {
        return null;
      }
    }
    return BigDecimal.valueOf(start == 1 ? -digits : digits, scale);
  }

  /** NaN or an infinity, or null if the text is neither. */
  public static @Nullable Double nonFinite(CharSequence text) {
    return switch (text.toString().strip()) {
      case "NaN", "nan", "NAN" -> Double.NaN;
      case "inf", "+inf", "Inf", "+Inf", "Infinity", "+Infinity", "infinity", "+infinity" ->
          Double.POSITIVE_INFINITY;
      case "-inf", "-Inf", "-Infinity", "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> null;
    };
  }

  /** Whether a zero stands before another digit, as in a postcode: such a value is text. */
  static boolean hasLeadingZero(CharSequence text) {
    int i = 0;
    while (i < text.length() && " \t+-".indexOf(text.charAt(i)) >= 0) {
      i++;
    }
    return i + 1 < text.length() && text.charAt(i) == '0' && Character.isDigit(text.charAt(i + 1));
  }

  /** Whether the nearest double, written with as many digits, gives the same number back. */
  public static boolean fitsDouble(BigDecimal value) {
    if (value.precision() <= 15 && Math.abs(value.scale()) < 290) {
      return true;
    }
    double nearest = value.doubleValue();
    if (Double.isInfinite(nearest)) {
      return false;
    }
    // Zeros that end a fraction are padding; those that end a whole number are its value.
    BigDecimal digits = value.stripTrailingZeros();
    int precision =
        value.scale() >= 0 && digits.scale() < 0
            ? digits.setScale(0).precision()
            : digits.precision();
    return new BigDecimal(nearest)
            .round(new MathContext(precision, RoundingMode.HALF_EVEN))
            .compareTo(value)
        == 0;
  }
}

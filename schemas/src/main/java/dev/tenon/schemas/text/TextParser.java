package dev.tenon.schemas.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Set;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** Turns text into Flink's internal value of a type, exactly or not at all. */
public final class TextParser {
  private static final Set<String> NULL_MARKERS = Set.of("", "NA", "N/A", "#N/A", "NULL", "\\N");

  private TextParser() {}

  /** Whether the text stands for null in a column of numbers or times. */
  public static boolean isNullMarker(CharSequence text) {
    char first = text.length() == 0 ? ' ' : text.charAt(0);
    return (first <= ' ' || first == 'N' || first == 'n' || first == '#' || first == '\\')
        && NULL_MARKERS.contains(text.toString().strip().toUpperCase(Locale.ROOT));
  }

  static @Nullable Boolean truth(CharSequence text) {
    String word = text.toString().strip();
    return word.equalsIgnoreCase("true")
        ? Boolean.TRUE
        : word.equalsIgnoreCase("false") ? Boolean.FALSE : null;
  }

  /** Returns null for a null marker, and refuses text that the type cannot hold. */
  public static @Nullable Object parse(CharSequence text, LogicalType type, TextForm form) {
    if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
      return StringData.fromString(text.toString());
    }
    if (type.is(LogicalTypeFamily.BINARY_STRING)) {
      return text.toString().getBytes(UTF_8);
    }
    if (isNullMarker(text) || form.isTotal(text)) {
      return null;
    }
    Object value = null;
    if (type.is(LogicalTypeFamily.NUMERIC)) {
      value = number(text, type, form);
    } else if (type.is(LogicalTypeFamily.DATETIME)) {
      value = time(text, type, form.timeFormat());
    } else if (type.is(LogicalTypeRoot.BOOLEAN)) {
      value = truth(text);
    }
    if (value == null) {
      UserException misfit =
          new UserException(
              "%s does not fit the type %s"
                  .formatted(
                      UserException.quote(text.toString()), type.copy(true).asSummaryString()));
      throw form.advice().isEmpty() ? misfit : misfit.hint(form.advice());
    }
    return value;
  }

  private static @Nullable Object number(CharSequence text, LogicalType type, TextForm form) {
    if (type.is(LogicalTypeRoot.BIGINT)) {
      long plain = NumberText.plainInteger(text);
      if (plain != NumberText.NOT_PLAIN) {
        return plain;
      }
    }
    BigDecimal exact = NumberText.exact(text, form.decimalComma());
    if (!type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      return exact == null ? null : Numbers.exactly(exact, type);
    }
    Number value = exact != null ? exact : NumberText.nonFinite(text);
    if (value == null
        || (exact != null
            && form.kind() == TextForm.Kind.INFERRED
            && !NumberText.fitsDouble(exact))) {
      return null;
    }
    if (exact != null && exact.signum() == 0 && text.toString().strip().startsWith("-")) {
      value = -0.0;
    }
    if (type.is(LogicalTypeRoot.FLOAT)) {
      return exact != null && Float.isInfinite(value.floatValue()) ? null : value.floatValue();
    }
    return exact != null && Double.isInfinite(value.doubleValue()) ? null : value.doubleValue();
  }

  private static @Nullable Object time(CharSequence text, LogicalType type, TimeFormat format) {
    WrittenTime time = TimeText.parse(text, format);
    boolean counted = Epochs.isFormat(format.pattern()) && NumberText.exact(text, false) != null;
    if (time == null && counted) {
      throw Epochs.misfit(UserException.quote(text.toString()), requireNonNull(format.pattern()));
    }
    if (time == null
        || (time.shape() == WrittenTime.Shape.CLOCK)
            != type.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)) {
      return null;
    }
    TimestampData value = time.timestamp();
    boolean zoned = time.shape() == WrittenTime.Shape.ZONED;
    // Without a zone, a count from 1970 is on the clock of UTC.
    if (zoned != Times.isZoned(type) && !time.isInfinite() && !(counted && format.zone() == null)) {
      if (format.zone() == null) {
        throw new UserException(
                "%s has %s zone, and does not fit the type %s"
                    .formatted(
                        UserException.quote(text.toString()),
                        zoned ? "a" : "no",
                        type.copy(true).asSummaryString()))
            .hint(
                "declare "
                    + (zoned ? "TIMESTAMP_LTZ" : "TIMESTAMP")
                    + ", or name a zone with --timezone");
      }
      value = zoned ? Times.onClockOf(format.zone(), value) : Times.placeIn(format.zone(), value);
    }
    return Times.exactly(value, type);
  }
}

package dev.tenon.schemas;

import java.io.Serializable;
import java.util.Objects;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * How a column that is stored as text spells its values.
 *
 * @param decimalComma whether numbers are written 1.234,5 rather than 1,234.5
 * @param timeFormat the order of the fields in a time
 * @param whyText for {@link Kind#TEXT}, the place and value that keep it from being numbers or
 *     times; otherwise empty
 * @param neutral whether the values are the same with either decimal mark, and with the day or the
 *     month first
 * @param advice with {@code whyText}, what the user can do about it
 * @param total the last row's value, if it alone is no number or time
 */
public record TextForm(
    Kind kind,
    boolean decimalComma,
    TimeFormat timeFormat,
    String whyText,
    boolean neutral,
    String advice,
    @Nullable Total total)
    implements Serializable {

  /**
   * A last value, such as "Total", below numbers or times.
   *
   * @param byValue in a column of text, the same column read as those, with this value as null
   */
  public record Total(String text, @Nullable Column byValue) implements Serializable {}

  public TextForm(Kind kind, boolean decimalComma, TimeFormat timeFormat, String whyText) {
    this(kind, decimalComma, timeFormat, whyText, false, "", null);
  }

  public boolean isTotal(CharSequence text) {
    return total != null && total.text.equals(text.toString());
  }

  public TextForm withTotal(Total newTotal) {
    return new TextForm(kind, decimalComma, timeFormat, whyText, neutral, advice, newTotal);
  }

  public TextForm withAdvice(String newAdvice) {
    return new TextForm(kind, decimalComma, timeFormat, whyText, neutral, newAdvice, total);
  }

  /** Whether text of this form has the same values when it is read as the other. */
  public boolean readsAs(TextForm other) {
    return equals(other)
        || (neutral
            && kind == other.kind
            && Objects.equals(timeFormat.pattern(), other.timeFormat.pattern())
            && Objects.equals(timeFormat.zone(), other.timeFormat.zone()));
  }

  /** What is known about the values. */
  public enum Kind {
    /** Not looked at. The type is STRING. */
    UNREAD,
    /** Every value is null, so any type fits. */
    EMPTY,
    /** Only STRING fits every value. */
    TEXT,
    /** A number, time or boolean type fits every value. Markers such as NA are null. */
    INFERRED,
    /** Every value is {@code infinity} or {@code -infinity}, so a time with or without a zone. */
    INFINITE,
    /** The user, or the file's own syntax, gave the type. */
    DECLARED,
    /** Each value is a JSON document: nested, or of mixed kinds. The type is STRING. */
    JSON
  }

  public static TextForm of(Kind kind) {
    return new TextForm(kind, false, TimeFormat.YEAR_FIRST, "");
  }

  /** For a file's column whose type the user gave, with advice about a value that does not fit. */
  public static TextForm declared(LogicalType type, boolean decimalComma, TimeFormat format) {
    return new TextForm(Kind.DECLARED, decimalComma, format, "")
        .withAdvice(
            type.is(LogicalTypeFamily.DATETIME)
                ? "describe the times with a pattern, as in --time-format dd.MM.yy, or with --time-format epoch if they count from 1970"
                : "");
  }
}

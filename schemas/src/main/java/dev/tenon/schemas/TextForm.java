package dev.tenon.schemas;

import java.io.Serializable;

/**
 * How a column that is stored as text spells its values.
 *
 * @param decimalComma whether numbers are written 1.234,5 rather than 1,234.5
 * @param timeFormat the order of the fields in a time
 * @param whyText for {@link Kind#TEXT}, the place and value that keep it from being numbers or
 *     times; otherwise empty
 */
public record TextForm(Kind kind, boolean decimalComma, TimeFormat timeFormat, String whyText)
    implements Serializable {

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
    /** The user, or the file's own syntax, gave the type. */
    DECLARED,
    /** Each value is a JSON document: nested, or of mixed kinds. The type is STRING. */
    JSON
  }

  public static TextForm of(Kind kind) {
    return new TextForm(kind, false, TimeFormat.YEAR_FIRST, "");
  }
}

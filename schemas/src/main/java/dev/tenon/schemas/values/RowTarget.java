package dev.tenon.schemas.values;

import org.jspecify.annotations.Nullable;

/** A row into which a decoder puts values, in any order. A field that is not set is null. */
public interface RowTarget {
  /** Makes every field null again. */
  void clear();

  /** Sets a BIGINT, or a DECIMAL of up to 18 digits from its unscaled value. */
  void setLong(int field, long value);

  void setInt(int field, int value);

  void setDouble(int field, double value);

  void setBoolean(int field, boolean value);

  /** Sets a string from valid UTF-8. */
  void setText(int field, byte[] source, int offset, int length);

  void setTimestamp(int field, long millis, int nanosOfMilli);

  /** Sets any of Flink's internal values; null changes nothing. */
  void set(int field, @Nullable Object value);
}

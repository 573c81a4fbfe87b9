package dev.tenon.schemas.values;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * Turns a row's key into bytes. Equal keys have equal bytes, the unsigned order of the bytes is the
 * order of the keys with nulls last, and no key's bytes are a prefix of another's.
 *
 * <p>Streaming operators keep these bytes in state, so the encoding is a stored format.
 */
public final class KeyEncoder implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int PRESENT = 1;
  private static final int TOTAL = 0xfe;
  private static final int NULL = 0xff;

  private final Comparison.Reader[] columns;

  /** The usual kinds of column, whose stored values give their keys without an object. */
  public enum Plain {
    /** {@linkplain KeyBuffer#escapedWord Escaped}. */
    TEXT,
    /** In its {@linkplain KeyBuffer#shortestWord shortest} form, like the next two. */
    BIGINT,
    INT,
    /** Text that is mostly a {@linkplain NumberText#plainInteger plain integer}. */
    DIGITS,
    NONE
  }

  private KeyEncoder(Comparison.Reader[] columns) {
    this.columns = columns;
  }

  /** For keys that are only compared with others of the same table. */
  public static KeyEncoder of(TableSchema table, int[] positions) {
    return matching(List.of(table), List.of(positions), null).get(0);
  }

  /** One encoder for each table, whose keys match across them. Columns that cannot are refused. */
  public static List<KeyEncoder> matching(
      List<TableSchema> tables, List<int[]> positions, @Nullable ZoneId zone) {
    List<Comparison> comparisons = new ArrayList<>();
    for (int part = 0; part < positions.get(0).length; part++) {
      List<ColumnRef> refs = new ArrayList<>();
      for (int table = 0; table < tables.size(); table++) {
        refs.add(new ColumnRef(tables.get(table), positions.get(table)[part]));
      }
      comparisons.add(new Comparison(refs, zone));
    }
    return IntStream.range(0, tables.size())
        .mapToObj(
            table ->
                new KeyEncoder(
                    comparisons.stream()
                        .map(c -> c.reader(table))
                        .toArray(Comparison.Reader[]::new)))
        .toList();
  }

  /** Where the key's columns are in its table. */
  public int[] positions() {
    return Arrays.stream(columns).mapToInt(Comparison.Reader::position).toArray();
  }

  /** The kind of the key, if it has one column. */
  public Plain plain() {
    return columns.length == 1 ? columns[0].plain() : Plain.NONE;
  }

  /** Appends the row's key, nulls included, and returns whether it is free of them. */
  public boolean encode(RowData row, KeyBuffer key) {
    boolean complete = true;
    for (Comparison.Reader column : columns) {
      if (column.putPlain(row, key)) {
        continue;
      }
      Object value = column.read(row);
      if (value == null) {
        key.putByte(column.isTotal(row) ? TOTAL : NULL);
        complete = false;
      } else {
        put(column.domain(), value, key);
      }
    }
    return complete;
  }

  /** The key as a message shows it: {@code "K7"} or {@code ("K7", null)}. */
  public String describe(RowData row) {
    List<String> parts = new ArrayList<>();
    for (Comparison.Reader column : columns) {
      String text = column.text(row);
      parts.add(text == null ? "null" : UserException.quote(text));
    }
    return parts.size() == 1 ? parts.get(0) : "(" + String.join(", ", parts) + ")";
  }

  /** Appends one value of a domain. Its first byte is never that of a null. */
  public static void put(Comparison.Domain domain, Object value, KeyBuffer key) {
    switch (domain) {
      case INTEGER -> key.putShortest((Long) value);
      case FLOAT -> {
        long bits = Double.doubleToLongBits((Double) value);
        key.putByte(PRESENT);
        key.putLong(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
      }
      case NUMBER -> putNumber(value, key);
      case TIME -> {
        key.putShortest(((TimestampData) value).getMillisecond());
        key.putShortest(((TimestampData) value).getNanoOfMillisecond());
      }
      case BOOLEAN -> key.putByte((Boolean) value ? 1 : 0);
      case TEXT -> putEscaped(((StringData) value).toBytes(), key);
      case BYTES -> {
        key.putByte(PRESENT);
        putEscaped((byte[]) value, key);
      }
    }
  }

  private static void putEscaped(byte[] bytes, KeyBuffer key) {
    key.putEscaped(bytes, 0, bytes.length);
  }

  /** A class byte; then, if finite and not zero, the exponent and digits, inverted if negative. */
  private static void putNumber(Object value, KeyBuffer key) {
    if (value instanceof Double nonFinite) {
      key.putByte(nonFinite.isNaN() ? 6 : nonFinite > 0 ? 5 : 1);
      return;
    }
    BigDecimal number = (BigDecimal) value;
    int sign = number.signum();
    key.putByte(3 + sign);
    if (sign == 0) {
      return;
    }
    key.putShortest(sign * ((long) number.precision() - number.scale()));
    String digits =
        number.precision() <= 18
            ? Long.toString(sign * number.scaleByPowerOfTen(number.scale()).longValue())
            : number.unscaledValue().abs().toString();
    int end = digits.length();
    while (digits.charAt(end - 1) == '0') {
      end--;
    }
    int flip = sign < 0 ? 0xff : 0;
    for (int i = 0; i < end; i += 2) {
      int pair = (digits.charAt(i) - '0') * 10 + (i + 1 < end ? digits.charAt(i + 1) - '0' : 0);
      key.putByte((pair + 1) ^ flip);
    }
    key.putByte(flip);
  }
}

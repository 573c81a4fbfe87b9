package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.text.Utf8View;
import dev.tenon.schemas.values.JsonPrinter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Prints rows as JSON objects, byte for byte as {@link JsonPrinter} does. Common values go straight
 * from the row into the record. The rest go through the printer, and since a tick of a view sends a
 * series of rows that share the price's columns, each column keeps the last that did.
 */
final class JsonRecordWriter {
  private static final JsonFactory JSON = new JsonFactory().setRootValueSeparator(null);
  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final long DAY_MILLIS = 86_400_000;

  /** More than a number or a time takes, with the brace that may follow. */
  private static final int ROOM = 40;

  /** A double with no more decimals than this, and 15 digits in all, is printed from a long. */
  private static final int DECIMALS = 6;

  private static final double SHORT_BELOW = 1e9;

  private final JsonPrinter printer;
  private final Member[] members;
  private final ByteArrayBuilder printed = new ByteArrayBuilder();
  private @Nullable JsonGenerator idle;
  private byte[] out = new byte[256];
  private int size;

  /** Writes the columns at these positions. */
  JsonRecordWriter(TableSchema table, int[] positions) {
    printer = new JsonPrinter(table, positions);
    members = new Member[positions.length];
    Arrays.setAll(members, index -> new Member(table, positions[index], index));
  }

  byte[] bytes(RowData row) {
    size = 0;
    put('{');
    for (Member member : members) {
      put(member.name, 0, member.name.length);
      if (row.isNullAt(member.position)) {
        put(NULL, 0, NULL.length);
      } else if (!putPlain(row, member)) {
        byte[] json = member.printed(row);
        put(json, 0, json.length);
      }
    }
    put('}');
    return Arrays.copyOf(out, size);
  }

  /** Whether the value is common enough to have been written. */
  private boolean putPlain(RowData row, Member member) {
    int field = member.position;
    switch (member.plainType) {
      case INTEGER -> size = NumberOutput.outputInt(row.getInt(field), out, size);
      case BIGINT -> size = NumberOutput.outputLong(row.getLong(field), out, size);
      case DOUBLE -> {
        return putShortDouble(row.getDouble(field));
      }
      case VARCHAR -> {
        return putAscii(new Utf8View(row, field));
      }
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
        return putTime(row.getTimestamp(field, member.precision), member);
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  /**
   * No two decimals of up to 15 digits are the same double, so one that reads back is the shortest.
   */
  private boolean putShortDouble(double value) {
    long unit = Numbers.powerOfTen(DECIMALS);
    double magnitude = Math.abs(value);
    long scaled = Math.round(magnitude * unit);
    if (!(magnitude < SHORT_BELOW) || scaled / (double) unit != magnitude) {
      return false;
    }
    if (Double.doubleToRawLongBits(value) < 0) {
      put('-');
    }
    size = NumberOutput.outputInt((int) (scaled / unit), out, size);
    putDigits('.', (int) (scaled % unit), DECIMALS);
    while (out[size - 1] == '0' && out[size - 2] != '.') {
      size--;
    }
    return true;
  }

  private boolean putAscii(Utf8View text) {
    byte[] bytes = text.array();
    for (int at = text.offset(); at < text.offset() + text.length(); at++) {
      if (bytes[at] < ' ' || bytes[at] == '"' || bytes[at] == '\\') {
        return false;
      }
    }
    put('"');
    put(bytes, text.offset(), text.length());
    put('"');
    return true;
  }

  private boolean putTime(TimestampData time, Member member) {
    long day = Math.floorDiv(time.getMillisecond(), DAY_MILLIS);
    if (!EpochUnit.isDay(day)) {
      return false;
    }
    byte[] date = member.date(day);
    put('"');
    put(date, 0, date.length);
    int millis = (int) (time.getMillisecond() - day * DAY_MILLIS);
    putDigits('T', millis / 3_600_000, 2);
    putDigits(':', millis / 60_000 % 60, 2);
    putDigits(':', millis / 1000 % 60, 2);
    int fraction = millis % 1000 * 1_000_000 + time.getNanoOfMillisecond();
    int digits = 9;
    for (; digits > 0 && fraction % 1000 == 0; digits -= 3) {
      fraction /= 1000;
    }
    if (digits > 0) {
      putDigits('.', fraction, digits);
    }
    if (member.plainType == LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE) {
      put('Z');
    }
    put('"');
    return true;
  }

  private void putDigits(char mark, int number, int count) {
    put(mark);
    for (int at = size + count - 1, rest = number; at >= size; at--, rest /= 10) {
      out[at] = (byte) ('0' + rest % 10);
    }
    size += count;
  }

  private void put(char ascii) {
    out[size++] = (byte) ascii;
  }

  /** Leaves {@link #ROOM} after the bytes. */
  private void put(byte[] bytes, int offset, int length) {
    if (size + length + ROOM > out.length) {
      out = Arrays.copyOf(out, Math.max(size + length + ROOM, 2 * out.length));
    }
    System.arraycopy(bytes, offset, out, size, length);
    size += length;
  }

  /** One generator serves all values, since making one costs more than printing a small row. */
  private byte[] print(RowData row, int index) {
    try {
      JsonGenerator json = idle != null ? idle : JSON.createGenerator(printed);
      // A value that is refused halfway takes the generator with it.
      idle = null;
      printed.reset();
      printer.writeValue(row, index, json);
      json.flush();
      idle = json;
      return printed.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Member {
    final int position;

    /** All that goes before the value. */
    final byte[] name;

    /** NULL for a column that is stored as text. */
    final LogicalTypeRoot plainType;

    final int precision;
    private final int index;
    private final RowWriter alone;

    /** The value that {@link #json} has, as a row of that one column. */
    private byte[] value = {};

    private byte[] json = {};
    private long day = Long.MIN_VALUE;
    private byte[] date = {};

    Member(TableSchema table, int position, int index) {
      Column column = table.column(position);
      LogicalType type = column.type();
      this.position = position;
      this.index = index;
      this.plainType = column.text() == null ? type.getTypeRoot() : LogicalTypeRoot.NULL;
      this.precision =
          type.is(LogicalTypeFamily.TIMESTAMP) ? LogicalTypeChecks.getPrecision(type) : 0;
      this.alone = new RowWriter(TableSchema.of(table.label(), List.of(column)));
      ByteArrayBuilder before = new ByteArrayBuilder();
      if (index > 0) {
        before.write(',');
      }
      before.write('"');
      before.write(new SerializedString(column.name()).asQuotedUTF8());
      before.write('"');
      before.write(':');
      this.name = before.toByteArray();
    }

    byte[] printed(RowData row) {
      if (!(row instanceof BinaryRowData binary)) {
        return print(row, index);
      }
      alone.start();
      alone.copy(0, binary, position);
      if (!alone.hasBytes(value)) {
        json = print(row, index);
        value = alone.toBytes();
      }
      return json;
    }

    byte[] date(long wanted) {
      if (wanted != day) {
        day = wanted;
        date = LocalDate.ofEpochDay(day).toString().getBytes(UTF_8);
      }
      return date;
    }
  }
}

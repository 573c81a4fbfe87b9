package dev.tenon.jobs.kafka.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.JsonPrinter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Prints rows as JSON objects. A tick of a view sends a series of rows that share the price's
 * columns, so each column keeps its last value's JSON, and prints only a value that differs.
 */
final class JsonRecordWriter {
  private static final JsonFactory JSON = new JsonFactory().setRootValueSeparator(null);
  private static final byte[] UNKNOWN = {};
  private static final int LONGEST_NUMBER = String.valueOf(Long.MIN_VALUE).length();

  private final JsonPrinter printer;
  private final Member[] members;
  private final ByteArrayBuilder printed = new ByteArrayBuilder();
  private @Nullable JsonGenerator idle;

  /** Writes the columns at these positions. */
  JsonRecordWriter(TableSchema table, int[] positions) {
    printer = new JsonPrinter(table, positions);
    members = new Member[positions.length];
    Arrays.setAll(members, index -> new Member(table, positions[index], index));
  }

  byte[] bytes(RowData row) {
    int length = 2;
    for (Member member : members) {
      member.take(row);
      length += member.length;
    }
    byte[] object = new byte[length];
    object[0] = '{';
    int at = 1;
    for (Member member : members) {
      System.arraycopy(member.json, 0, object, at, member.length);
      at += member.length;
    }
    object[at] = '}';
    return object;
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

  /** One column's part of the object: a comma unless it is the first, its name and its value. */
  private final class Member {
    private final int position;
    private final int index;
    private final int nameLength;
    private final @Nullable LogicalTypeRoot plainType;
    private final RowWriter alone;

    /** The value that {@link #json} has, as a row of that one column. */
    private byte[] value = UNKNOWN;

    private byte[] json;
    private int length;

    Member(TableSchema table, int position, int index) {
      Column column = table.column(position);
      this.position = position;
      this.index = index;
      this.plainType = column.text() == null ? column.type().getTypeRoot() : null;
      this.alone = new RowWriter(TableSchema.of(table.label(), List.of(column)));
      ByteArrayBuilder name = new ByteArrayBuilder();
      if (index > 0) {
        name.write(',');
      }
      name.write('"');
      name.write(new SerializedString(column.name()).asQuotedUTF8());
      name.write('"');
      name.write(':');
      this.nameLength = name.size();
      this.json = Arrays.copyOf(name.toByteArray(), nameLength + LONGEST_NUMBER);
    }

    void take(RowData row) {
      if (plainType == LogicalTypeRoot.BIGINT && !row.isNullAt(position)) {
        takeNumber(row.getLong(position));
      } else if (plainType == LogicalTypeRoot.INTEGER && !row.isNullAt(position)) {
        takeNumber(row.getInt(position));
      } else if (row instanceof BinaryRowData binary) {
        alone.start();
        alone.copy(0, binary, position);
        if (!alone.hasBytes(value)) {
          takeJson(print(row, index));
          value = alone.toBytes();
        }
      } else {
        takeJson(print(row, index));
      }
    }

    /** Printing a whole number costs less than remembering it. */
    private void takeNumber(long number) {
      length = NumberOutput.outputLong(number, json, nameLength);
      value = UNKNOWN;
    }

    private void takeJson(byte[] text) {
      length = nameLength + text.length;
      if (length > json.length) {
        json = Arrays.copyOf(json, length);
      }
      System.arraycopy(text, 0, json, nameLength, text.length);
      value = UNKNOWN;
    }
  }
}

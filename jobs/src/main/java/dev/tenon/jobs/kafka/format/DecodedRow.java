package dev.tenon.jobs.kafka.format;

import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.RowTarget;
import dev.tenon.schemas.values.ValueReader;
import java.util.Arrays;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * The row that a record is being read into. Equal values give equal bytes, in whatever order they
 * came.
 */
final class DecodedRow implements RowTarget {
  private final RowWriter writer;
  private final RowView unordered;
  private final ValueReader[] readers;
  private int lastField;
  private boolean inOrder;

  DecodedRow(TableSchema table) {
    writer = new RowWriter(table);
    unordered = new RowView(table.width());
    readers = new ValueReader[table.width()];
    Arrays.setAll(readers, field -> new ValueReader(table, field));
  }

  @Override
  public void clear() {
    writer.start();
    lastField = -1;
    inOrder = true;
  }

  @Override
  public void setLong(int field, long value) {
    writer.setLong(field, value);
  }

  @Override
  public void setInt(int field, int value) {
    writer.setInt(field, value);
  }

  @Override
  public void setDouble(int field, double value) {
    writer.setDouble(field, value);
  }

  @Override
  public void setBoolean(int field, boolean value) {
    writer.setLong(field, value ? 1 : 0);
  }

  @Override
  public void setText(int field, byte[] source, int offset, int length) {
    writer.setBytes(appended(field), source, offset, length);
  }

  @Override
  public void setTimestamp(int field, long millis, int nanosOfMilli) {
    writer.setTimestamp(appended(field), millis, nanosOfMilli);
  }

  @Override
  public void set(int field, @Nullable Object value) {
    writer.set(appended(field), value);
  }

  /** Notes a field whose value may lie after the row's head, where order shows. */
  private int appended(int field) {
    inOrder &= field > lastField;
    lastField = field;
    return field;
  }

  boolean isNull(int field) {
    return writer.finish().isNullAt(field);
  }

  /** Flink's internal value, which holds until the row changes. */
  @Nullable Object get(int field) {
    return readers[field].stored(writer.finish());
  }

  /** Whether two fields of one type are whole numbers or strings, and equal. */
  boolean plainlyEquals(int field, DecodedRow other, int otherField, LogicalTypeRoot type) {
    BinaryRowData one = writer.finish();
    BinaryRowData two = other.writer.finish();
    if (one.isNullAt(field) || two.isNullAt(otherField)) {
      return false;
    }
    long slot = one.getLong(field);
    if (type == LogicalTypeRoot.VARCHAR && slot >= 0) {
      return one.getString(field).equals(two.getString(otherField));
    }
    return slot == two.getLong(otherField)
        && (type == LogicalTypeRoot.VARCHAR
            || type == LogicalTypeRoot.BIGINT
            || type == LogicalTypeRoot.INTEGER);
  }

  /** The row, which holds until it is changed. */
  BinaryRowData finish() {
    if (!inOrder) {
      BinaryRowData row = writer.finish();
      BinaryRowData copy = unordered.of(row.getSegments()[0].getArray(), 0, row.getSizeInBytes());
      clear();
      for (int field = 0; field < readers.length; field++) {
        writer.copy(appended(field), copy, field);
      }
    }
    return writer.finish();
  }
}

package dev.tenon.server.table;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import dev.tenon.schemas.values.ValueReader;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.DecimalType;
import org.jspecify.annotations.Nullable;

/** Reads one column of a table's rows: to show it, to compare it and to sort by it. */
final class ColumnValues {
  private static final int VALUE = 0;
  private static final int MISFIT = 1;
  private static final int NULL = 2;

  private final Column column;
  private final int position;
  private final ValueReader fields;
  private final Comparison.Reader values;
  private final KeyEncoder keys;
  private final boolean unscaledLong;

  ColumnValues(TableSchema table, int position) {
    this.column = table.column(position);
    this.position = position;
    this.fields = new ValueReader(table, position);
    this.values = new Comparison(List.of(new ColumnRef(table, position)), null).reader(0);
    this.keys = KeyEncoder.of(table, new int[] {position});
    this.unscaledLong =
        column.storedType() instanceof DecimalType decimal
            && DecimalData.isCompact(decimal.getPrecision());
  }

  @Nullable Object stored(RowData row) {
    return fields.stored(row);
  }

  @Nullable String text(RowData row) {
    return fields.text(row);
  }

  /** The value in its {@link Comparison.Domain}. Stored text that does not fit the type is null. */
  @Nullable Object value(RowData row) {
    try {
      return values.read(row);
    } catch (UserException misfit) {
      return null;
    }
  }

  /** Appends a byte that puts nulls last, and then bytes whose order is that of the values. */
  void putKey(BinaryRowData row, KeyBuffer key) {
    if (row.isNullAt(position)) {
      key.putByte(NULL);
    } else if (unscaledLong) {
      key.putByte(VALUE);
      key.putShortest(row.getLong(position));
    } else if (column.text() == null || value(row) != null) {
      key.putByte(VALUE);
      keys.encode(row, key);
    } else {
      key.putByte(MISFIT);
      KeyEncoder.put(Comparison.Domain.TEXT, row.getString(position), key);
    }
  }
}

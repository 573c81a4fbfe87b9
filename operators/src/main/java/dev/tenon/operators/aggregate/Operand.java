package dev.tenon.operators.aggregate;

import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Comparison;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** A column that an aggregate reads. */
record Operand(int position, LogicalTypeRoot storedAs, boolean isText, Comparison.Reader reader)
    implements Serializable {
  private static final long EXACT_AS_DOUBLE = 1L << 53;

  static Operand of(ColumnRef ref) {
    return new Operand(
        ref.position(),
        ref.column().storedType().getTypeRoot(),
        ref.column().text() != null,
        new Comparison(List.of(ref), null).reader(0));
  }

  /** Text may spell a null, as {@code NA} does. */
  boolean isNull(BinaryRowData row) {
    return row.isNullAt(position) || (isText && read(row) == null);
  }

  /** The value in the form of its {@link Comparison.Domain}. */
  @Nullable Object read(BinaryRowData row) {
    return storedAs == LogicalTypeRoot.DOUBLE && !row.isNullAt(position)
        ? (Object) (row.getDouble(position) + 0.0)
        : reader.read(row);
  }

  /**
   * The usual number, without making an object: the value if a double holds it exactly, and NaN
   * where {@link #read} must say what it is.
   */
  double plain(BinaryRowData row) {
    if (row.isNullAt(position)) {
      return Double.NaN;
    }
    if (storedAs == LogicalTypeRoot.DOUBLE) {
      return row.getDouble(position) + 0.0;
    }
    if (storedAs == LogicalTypeRoot.BIGINT) {
      long value = row.getLong(position);
      return -EXACT_AS_DOUBLE <= value && value <= EXACT_AS_DOUBLE ? (double) value : Double.NaN;
    }
    return storedAs == LogicalTypeRoot.INTEGER ? row.getInt(position) : Double.NaN;
  }
}

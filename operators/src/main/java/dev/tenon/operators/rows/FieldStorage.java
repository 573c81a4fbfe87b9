package dev.tenon.operators.rows;

import dev.tenon.schemas.Column;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Where a field's value is, given the eight bytes that each field has in a binary row's head. */
public enum FieldStorage {
  IN_SLOT,
  /** In the slot if up to seven bytes; else the slot has its offset and length. */
  BYTES,
  /** The slot has the offset of 16 bytes, and how many of them are used. */
  WIDE_DECIMAL,
  /** The slot has the offset of the milliseconds, and the nanoseconds. */
  WIDE_TIMESTAMP;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  public static FieldStorage of(Column column) {
    LogicalType type = column.storedType();
    if (BinaryRowData.isInFixedLengthPart(type) || type.is(LogicalTypeRoot.NULL)) {
      return IN_SLOT;
    }
    return type.is(LogicalTypeRoot.DECIMAL)
        ? WIDE_DECIMAL
        : type.is(LogicalTypeFamily.TIMESTAMP) ? WIDE_TIMESTAMP : BYTES;
  }

  /**
   * The slot that holds up to seven bytes itself. Only such a slot of {@link #BYTES} is negative.
   */
  public static long inline(byte[] source, int offset, int length) {
    long slot = (long) (0x80 | length) << 56;
    if (offset + Long.BYTES <= source.length) {
      return slot | ((long) LONGS.get(source, offset) & ~(-1L << (8 * length)));
    }
    for (int i = 0; i < length; i++) {
      slot |= (source[offset + i] & 0xffL) << (8 * i);
    }
    return slot;
  }
}

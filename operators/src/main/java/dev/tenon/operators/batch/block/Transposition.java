package dev.tenon.operators.batch.block;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Turns columns into packed rows and back, one column at a time. */
public final class Transposition {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Transposition() {}

  /** The size of each row as a binary row. */
  public static int[] rowSizes(ColumnBatch batch) {
    int[] sizes = new int[batch.rowCount()];
    Arrays.fill(sizes, BinaryRowData.calculateFixPartSizeInBytes(batch.vectors().size()));
    for (ColumnVector vector : batch.vectors()) {
      long[] slots = vector.slots();
      if (vector.storage() == FieldStorage.BYTES && vector.heap().length > 0) {
        for (int row = 0; row < sizes.length; row++) {
          sizes[row] += slots[row] > 0 ? padded((int) slots[row]) : 0;
        }
      } else if (vector.storage() == FieldStorage.WIDE_TIMESTAMP
          || vector.storage() == FieldStorage.WIDE_DECIMAL) {
        int size = vector.storage() == FieldStorage.WIDE_DECIMAL ? 16 : Long.BYTES;
        for (int row = 0; row < sizes.length; row++) {
          sizes[row] += vector.isNull(row) ? 0 : size;
        }
      }
    }
    return sizes;
  }

  /** Writes each row, as {@link RowWriter} would, at its start in an array of zeros. */
  public static void writeRows(ColumnBatch batch, byte[] target, int[] starts) {
    int width = batch.vectors().size();
    int[] used = new int[batch.rowCount()];
    Arrays.fill(used, BinaryRowData.calculateFixPartSizeInBytes(width));
    for (int field = 0; field < width; field++) {
      ColumnVector vector = batch.vector(field);
      int slotAt = BinaryRowData.calculateBitSetWidthInBytes(width) + Long.BYTES * field;
      long[] slots = vector.slots();
      if (vector.storage() == FieldStorage.WIDE_TIMESTAMP) {
        writeTimestamps(vector, target, starts, slotAt, used);
      } else if (vector.heap().length > 0) {
        writeBytes(vector, target, starts, slotAt, used);
      } else {
        for (int row = 0; row < used.length; row++) {
          LONGS.set(target, starts[row] + slotAt, slots[row]);
        }
      }
      boolean[] nulls = vector.nulls();
      for (int row = 0; nulls != null && row < used.length; row++) {
        target[starts[row] + 1 + (field >> 3)] |= (byte) (nulls[row] ? 1 << (field & 7) : 0);
      }
    }
  }

  private static void writeTimestamps(
      ColumnVector vector, byte[] target, int[] starts, int slotAt, int[] used) {
    for (int row = 0; row < used.length; row++) {
      if (!vector.isNull(row)) {
        LONGS.set(target, starts[row] + slotAt, (long) used[row] << 32 | vector.nanos()[row]);
        LONGS.set(target, starts[row] + used[row], vector.slots()[row]);
        used[row] += Long.BYTES;
      }
    }
  }

  private static void writeBytes(
      ColumnVector vector, byte[] target, int[] starts, int slotAt, int[] used) {
    boolean decimal = vector.storage() == FieldStorage.WIDE_DECIMAL;
    for (int row = 0; row < used.length; row++) {
      long slot = vector.slots()[row];
      if (slot > 0) {
        int length = (int) slot;
        System.arraycopy(
            vector.heap(), (int) (slot >> 32), target, starts[row] + used[row], length);
        slot = (long) used[row] << 32 | length;
        used[row] += decimal ? 16 : padded(length);
      }
      LONGS.set(target, starts[row] + slotAt, slot);
    }
  }

  /**
   * One field of binary rows that lie in one array, which becomes its heap. A negative start gives
   * null.
   */
  public static ColumnVector readColumn(
      TableSchema table, int field, byte[] source, int[] starts, int count) {
    FieldStorage storage = FieldStorage.of(table.column(field));
    int slotAt = BinaryRowData.calculateBitSetWidthInBytes(table.width()) + Long.BYTES * field;
    long[] slots = new long[count];
    boolean[] nulls = null;
    for (int row = 0; row < count; row++) {
      int start = starts[row];
      if (start >= 0 && (source[start + 1 + (field >> 3)] & (1 << (field & 7))) == 0) {
        slots[row] = (long) LONGS.get(source, start + slotAt);
      } else {
        nulls = nulls == null ? new boolean[count] : nulls;
        nulls[row] = true;
      }
    }
    int[] nanos = ColumnVector.nanosFor(storage, count);
    boolean onHeap = false;
    for (int row = 0; storage != FieldStorage.IN_SLOT && row < count; row++) {
      long slot = slots[row];
      if (slot > 0 && storage == FieldStorage.WIDE_TIMESTAMP) {
        nanos[row] = (int) slot;
        slots[row] = (long) LONGS.get(source, starts[row] + (int) (slot >> 32));
      } else if (slot > 0) {
        slots[row] = slot + ((long) starts[row] << 32);
        onHeap = true;
      }
    }
    return new ColumnVector(storage, slots, nulls, nanos, onHeap ? source : ColumnVector.NO_HEAP);
  }

  private static int padded(int length) {
    return (length + 7) & ~7;
  }
}

package dev.tenon.operators.rows;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column of a block, which are never changed. Each has the slot that it would
 * have in a binary row, so most values, short texts included, are moved and compared as one long.
 * Longer ones lie on a heap that vectors can share, such as a file's buffer or a dictionary.
 *
 * @param slots one for each row, and perhaps more; 0 for a null. For a wide timestamp the
 *     milliseconds, and for bytes on the heap their offset and then their length
 * @param nulls null if no value is
 * @param nanos for wide timestamps, the nanoseconds of the millisecond; otherwise empty
 */
public record ColumnVector(
    FieldStorage storage, long[] slots, boolean @Nullable [] nulls, int[] nanos, byte[] heap) {
  public static final int[] NO_NANOS = {};
  public static final byte[] NO_HEAP = {};

  /** The slot of bytes that lie in the vector's heap. */
  public static long slotOf(byte[] heap, int offset, int length) {
    return length <= 7 ? FieldStorage.inline(heap, offset, length) : (long) offset << 32 | length;
  }

  /** The number of bytes of a text or binary value. */
  public static int lengthOf(long slot) {
    return slot < 0 ? (int) (slot >>> 56) & 7 : (int) slot;
  }

  /** Values of eight bytes, none of them null. */
  public static ColumnVector ofNumbers(long[] slots) {
    return new ColumnVector(FieldStorage.IN_SLOT, slots, null, NO_NANOS, NO_HEAP);
  }

  public static ColumnVector ofNulls(FieldStorage storage, int rows) {
    boolean[] nulls = new boolean[rows];
    Arrays.fill(nulls, true);
    return new ColumnVector(storage, new long[rows], nulls, nanosFor(storage, rows), NO_HEAP);
  }

  public static int[] nanosFor(FieldStorage storage, int rows) {
    return storage == FieldStorage.WIDE_TIMESTAMP ? new int[rows] : NO_NANOS;
  }

  public boolean isNull(int row) {
    return nulls != null && nulls[row];
  }

  /** Whether a slot of this vector points into the heap. */
  public boolean isOnHeap(long slot) {
    return slot > 0 && (storage == FieldStorage.BYTES || storage == FieldStorage.WIDE_DECIMAL);
  }

  /** The bytes that the first rows have on the heap. */
  public long heapBytes(int rows) {
    long bytes = 0;
    if (heap.length > 0) {
      for (int row = 0; row < rows; row++) {
        bytes += slots[row] > 0 ? (int) slots[row] : 0;
      }
    }
    return bytes;
  }

  /** The values from one row up to another, on the same heap. */
  public ColumnVector slice(int from, int to) {
    return from == 0
        ? this
        : new ColumnVector(
            storage,
            Arrays.copyOfRange(slots, from, to),
            nulls == null ? null : Arrays.copyOfRange(nulls, from, to),
            nanos.length == 0 ? nanos : Arrays.copyOfRange(nanos, from, to),
            heap);
  }

  /** The values of some rows, on the same heap. A negative row gives null. */
  public ColumnVector gather(int[] rows, int count) {
    long[] taken = new long[count];
    int missing = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      missing |= row;
      taken[i] = row < 0 ? 0 : slots[row];
    }
    boolean[] takenNulls = null;
    if (missing < 0 || nulls != null) {
      takenNulls = new boolean[count];
      for (int i = 0; i < count; i++) {
        takenNulls[i] = rows[i] < 0 || isNull(rows[i]);
      }
    }
    int[] takenNanos = nanosFor(storage, count);
    for (int i = 0; i < takenNanos.length; i++) {
      takenNanos[i] = rows[i] < 0 ? 0 : nanos[rows[i]];
    }
    return new ColumnVector(storage, taken, takenNulls, takenNanos, heap);
  }
}

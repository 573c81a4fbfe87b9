package dev.tenon.jobs.file.parquet;

import dev.tenon.operators.rows.ColumnVector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Values on their way into a page or a dictionary, in the plain encoding: numbers in their width,
 * and bytes after their length. A boolean takes a byte here. The array goes on for eight bytes.
 */
final class PlainValues {
  /** The width of values that have their length in front. */
  static final int VARIABLE = 0;

  private final int width;
  private byte[] bytes = new byte[Long.BYTES];
  private int size;
  private int count;

  PlainValues(int width) {
    this.width = width;
  }

  int width() {
    return width;
  }

  byte[] bytes() {
    return bytes;
  }

  int size() {
    return size;
  }

  int count() {
    return count;
  }

  /** A number's bits, from the top of a long down, so that it is signed as the long is. */
  long leftAligned(int index) {
    return LittleEndian.getLong(bytes, index * width) << (Long.SIZE - width * Byte.SIZE);
  }

  /** Adds the numbers that are not null. */
  void addNumbers(long[] numbers, boolean @Nullable [] nulls, int from, int to) {
    reserve((to - from) * width);
    if (nulls == null && width == Long.BYTES) {
      LittleEndian.wrap(bytes, size, bytes.length).asLongBuffer().put(numbers, from, to - from);
      size += (to - from) * width;
    } else {
      int at = size;
      for (int row = from; row < to; row++) {
        LittleEndian.putLong(bytes, at, numbers[row]);
        at += nulls != null && nulls[row] ? 0 : width;
      }
      size = at;
    }
    count = size / width;
  }

  /** Adds the texts or binary values that are not null. */
  void addBytes(ColumnVector vector, int from, int to) {
    long[] slots = vector.slots();
    for (int row = from; row < to; row++) {
      long slot = slots[row];
      if (!vector.isNull(row)) {
        int length = ColumnVector.lengthOf(slot);
        reserve(Integer.BYTES + length);
        LittleEndian.putInt(bytes, size, length);
        if (slot < 0) {
          LittleEndian.putLong(bytes, size + Integer.BYTES, slot);
        } else {
          System.arraycopy(
              vector.heap(), (int) (slot >> Integer.SIZE), bytes, size + Integer.BYTES, length);
        }
        size += Integer.BYTES + length;
        count++;
      }
    }
  }

  /** Adds one value that is already encoded. */
  void add(byte[] source, int offset, int length) {
    reserve(length);
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
    count++;
  }

  /** Drops the values that were added since it had this size and count. */
  void truncate(int earlierSize, int earlierCount) {
    size = earlierSize;
    count = earlierCount;
  }

  private void reserve(int more) {
    if (size + more + Long.BYTES > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more + Long.BYTES, 2 * bytes.length));
    }
  }
}

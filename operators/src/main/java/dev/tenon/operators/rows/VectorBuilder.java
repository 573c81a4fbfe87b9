package dev.tenon.operators.rows;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Appends values to a column, with a heap of its own. */
public final class VectorBuilder {
  private final FieldStorage storage;
  private long[] slots;
  private boolean @Nullable [] nulls;
  private int[] nanos;
  private byte[] heap = ColumnVector.NO_HEAP;
  private int size;
  private int heapSize;

  public VectorBuilder(FieldStorage storage, int capacity) {
    this.storage = storage;
    this.slots = new long[capacity];
    this.nanos = ColumnVector.nanosFor(storage, capacity);
  }

  /** Appends a vector's first rows. */
  public void add(ColumnVector source, int count) {
    reserve(count);
    System.arraycopy(source.slots(), 0, slots, size, count);
    if (storage == FieldStorage.WIDE_TIMESTAMP) {
      System.arraycopy(source.nanos(), 0, nanos, size, count);
    }
    if (source.nulls() != null) {
      System.arraycopy(source.nulls(), 0, nulls(), size, count);
    }
    if (source.heap().length > 0) {
      reserveHeap(Math.toIntExact(source.heapBytes(count)));
      for (int row = size; row < size + count; row++) {
        long slot = slots[row];
        if (slot > 0) {
          System.arraycopy(source.heap(), (int) (slot >> 32), heap, heapSize, (int) slot);
          slots[row] = (long) heapSize << 32 | (int) slot;
          heapSize += (int) slot;
        }
      }
    }
    size += count;
  }

  private boolean[] nulls() {
    if (nulls == null) {
      nulls = new boolean[slots.length];
    }
    return nulls;
  }

  private void reserve(int more) {
    if (size + more > slots.length) {
      int capacity = Math.max(size + more, 2 * slots.length);
      slots = Arrays.copyOf(slots, capacity);
      nulls = nulls == null ? null : Arrays.copyOf(nulls, capacity);
      nanos = storage == FieldStorage.WIDE_TIMESTAMP ? Arrays.copyOf(nanos, capacity) : nanos;
    }
  }

  private void reserveHeap(int more) {
    if (heapSize + more > heap.length) {
      heap =
          Arrays.copyOf(
              heap, Math.max(Math.addExact(heapSize, more), heap.length + heap.length / 2));
    }
  }

  /** The memory that the values take. */
  public long bytes() {
    return (long) size * Long.BYTES + heapSize;
  }

  /** The values so far. Adding more leaves them as they are. */
  public ColumnVector vector() {
    return new ColumnVector(storage, slots, nulls, nanos, heap);
  }
}

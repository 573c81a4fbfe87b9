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
    add(source, 0, count);
  }

  /** Appends a vector's rows from one up to another. */
  public void add(ColumnVector source, int from, int to) {
    int count = to - from;
    reserve(count);
    System.arraycopy(source.slots(), from, slots, size, count);
    if (storage == FieldStorage.WIDE_TIMESTAMP) {
      System.arraycopy(source.nanos(), from, nanos, size, count);
    }
    if (source.nulls() != null) {
      System.arraycopy(source.nulls(), from, nulls(), size, count);
    }
    if (source.heap().length > 0) {
      for (int row = size; row < size + count; row++) {
        slots[row] = copied(source, slots[row]);
      }
    }
    size += count;
  }

  /** Appends one value of a vector. */
  public void addValue(ColumnVector source, int row) {
    if (source.isNull(row)) {
      addNull();
      return;
    }
    reserve(1);
    if (storage == FieldStorage.WIDE_TIMESTAMP) {
      nanos[size] = source.nanos()[row];
    }
    long slot = source.slots()[row];
    slots[size++] = source.heap().length > 0 ? copied(source, slot) : slot;
  }

  public void addNull() {
    reserve(1);
    nulls()[size++] = true;
  }

  /** Appends a text or binary value. */
  public void addBytes(byte[] source, int offset, int length) {
    reserve(1);
    slots[size++] =
        length < Long.BYTES
            ? FieldStorage.inline(source, offset, length)
            : onHeap(source, offset, length);
  }

  /** Appends slots of zero. */
  public void addZeros(int count) {
    reserve(count);
    size += count;
  }

  private long copied(ColumnVector source, long slot) {
    return slot > 0 ? onHeap(source.heap(), (int) (slot >> 32), (int) slot) : slot;
  }

  private long onHeap(byte[] source, int offset, int length) {
    reserveHeap(length);
    System.arraycopy(source, offset, heap, heapSize, length);
    heapSize += length;
    return (long) (heapSize - length) << 32 | length;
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
              heap, Math.max(Math.addExact(heapSize, more), heap.length + heap.length / 2 + 64));
    }
  }

  /** Starts again. Of the vectors that it has given, only the heap stays as it is. */
  public void clear() {
    Arrays.fill(slots, 0, size, 0);
    Arrays.fill(nanos, 0, Math.min(size, nanos.length), 0);
    nulls = null;
    heap = heapSize == 0 ? ColumnVector.NO_HEAP : new byte[heapSize];
    size = 0;
    heapSize = 0;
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

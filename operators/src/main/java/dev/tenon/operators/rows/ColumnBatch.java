package dev.tenon.operators.rows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Some rows of a table, as one vector for each column. */
public record ColumnBatch(int rowCount, List<ColumnVector> vectors) {
  /** Enough rows to make a call for each column cheap, and few enough to stay in the cache. */
  public static final int USUAL_ROWS = 4096;

  private static final FieldStorage[] STORAGES = FieldStorage.values();
  private static final int HAS_NULLS = 0x10;

  /** How many rows of a table make a batch. */
  public static int rowsFor(int width) {
    return Math.max(16, Math.min(USUAL_ROWS, (1 << 17) / Math.max(1, width)));
  }

  public ColumnVector vector(int column) {
    return vectors.get(column);
  }

  /** Some of the columns. */
  public ColumnBatch select(int[] columns) {
    return new ColumnBatch(rowCount, Arrays.stream(columns).mapToObj(vectors::get).toList());
  }

  /** Some of the rows. A negative one gives nulls. */
  public ColumnBatch gather(int[] rows, int count) {
    int same = 0;
    while (same < count && rows[same] == same) {
      same++;
    }
    if (same == count) {
      return new ColumnBatch(count, vectors);
    }
    List<ColumnVector> taken = new ArrayList<>(vectors.size());
    for (ColumnVector vector : vectors) {
      taken.add(vector.gather(rows, count));
    }
    return new ColumnBatch(count, taken);
  }

  public ColumnBatch followedBy(ColumnBatch more) {
    List<ColumnVector> both = new ArrayList<>();
    for (int column = 0; column < vectors.size(); column++) {
      VectorBuilder values = new VectorBuilder(vector(column).storage(), rowCount + more.rowCount);
      values.add(vector(column), rowCount);
      values.add(more.vector(column), more.rowCount);
      both.add(values.vector());
    }
    return new ColumnBatch(rowCount + more.rowCount, both);
  }

  /** The rows from one up to another. */
  public ColumnBatch slice(int from, int to) {
    List<ColumnVector> taken = new ArrayList<>(vectors.size());
    for (ColumnVector vector : vectors) {
      taken.add(vector.slice(from, to));
    }
    return new ColumnBatch(to - from, taken);
  }

  /** How many of the first rows have no more than so many bytes on heaps, and at least one. */
  public int rowsWithin(long heapBytes) {
    long total = 0;
    for (ColumnVector vector : vectors) {
      total += vector.heapBytes(rowCount);
    }
    int rows = rowCount;
    while (total > heapBytes && rows > 1) {
      rows--;
      for (ColumnVector vector : vectors) {
        long slot = vector.slots()[rows];
        total -= vector.isOnHeap(slot) ? (int) slot : 0;
      }
    }
    return rows;
  }

  /** Writes a row into one that has been started. */
  public void copyRow(int row, RowWriter target) {
    for (int column = 0; column < vectors.size(); column++) {
      target.copy(column, vectors.get(column), row);
    }
  }

  /** The size of what {@link #toBytes} gives. */
  public int sizeInBytes() {
    long size = 2 * Integer.BYTES;
    for (ColumnVector vector : vectors) {
      int rowBytes =
          Long.BYTES
              + (vector.nulls() == null ? 0 : 1)
              + (vector.storage() == FieldStorage.WIDE_TIMESTAMP ? Integer.BYTES : 0);
      size += 1 + Integer.BYTES + (long) rowBytes * rowCount + vector.heapBytes(rowCount);
    }
    return Math.toIntExact(size);
  }

  /** The rows, with no more of a shared heap than they use. */
  public byte[] toBytes() {
    return toBytes(0);
  }

  /** Likewise, after some bytes that are left to the caller. */
  public byte[] toBytes(int header) {
    byte[] array = new byte[header + sizeInBytes()];
    ByteBuffer target = ByteBuffer.wrap(array).position(header);
    target.order(ByteOrder.LITTLE_ENDIAN).putInt(rowCount).putInt(vectors.size());
    for (ColumnVector vector : vectors) {
      boolean[] nulls = vector.nulls();
      target.put((byte) (vector.storage().ordinal() | (nulls == null ? 0 : HAS_NULLS)));
      long[] slots = writeHeap(vector, target, array);
      target.asLongBuffer().put(slots, 0, rowCount);
      skip(target, rowCount * Long.BYTES);
      if (vector.storage() == FieldStorage.WIDE_TIMESTAMP) {
        target.asIntBuffer().put(vector.nanos(), 0, rowCount);
        skip(target, rowCount * Integer.BYTES);
      }
      for (int row = 0; nulls != null && row < rowCount; row++) {
        target.put((byte) (nulls[row] ? 1 : 0));
      }
    }
    return array;
  }

  /**
   * Returns the slots with their offsets in the target's array, which is the heap once it is read.
   */
  private long[] writeHeap(ColumnVector vector, ByteBuffer target, byte[] array) {
    int start = target.position() + Integer.BYTES;
    int end = start;
    long[] slots = vector.slots();
    if (vector.heap().length > 0) {
      slots = Arrays.copyOf(slots, rowCount);

      for (int row = 0; row < rowCount; row++) {
        long slot = slots[row];
        if (slot > 0) {
          System.arraycopy(vector.heap(), (int) (slot >> 32), array, end, (int) slot);
          slots[row] = (long) end << 32 | (int) slot;
          end += (int) slot;
        }
      }
    }
    target.putInt(end - start).position(end);
    return slots;
  }

  /** Reads what {@link #toBytes} gave, and keeps it as a heap. */
  public static ColumnBatch fromBytes(byte[] array) {
    return fromBytes(array, 0);
  }

  /** Likewise, after a header. */
  public static ColumnBatch fromBytes(byte[] array, int header) {
    ByteBuffer source = ByteBuffer.wrap(array).position(header);
    int rows = source.order(ByteOrder.LITTLE_ENDIAN).getInt();
    ColumnVector[] vectors = new ColumnVector[source.getInt()];
    for (int column = 0; column < vectors.length; column++) {
      int kind = source.get();
      FieldStorage storage = STORAGES[kind & ~HAS_NULLS];
      int heapBytes = source.getInt();
      long[] slots = new long[rows];
      skip(source, heapBytes).asLongBuffer().get(slots);
      int[] nanos = ColumnVector.nanosFor(storage, rows);
      skip(source, rows * Long.BYTES).asIntBuffer().get(nanos);
      skip(source, nanos.length * Integer.BYTES);
      boolean[] nulls = (kind & HAS_NULLS) == 0 ? null : new boolean[rows];
      for (int row = 0; nulls != null && row < rows; row++) {
        nulls[row] = source.get() != 0;
      }
      vectors[column] =
          new ColumnVector(
              storage, slots, nulls, nanos, heapBytes == 0 ? ColumnVector.NO_HEAP : array);
    }
    return new ColumnBatch(rows, List.of(vectors));
  }

  private static ByteBuffer skip(ByteBuffer buffer, int bytes) {
    return buffer.position(buffer.position() + bytes);
  }
}

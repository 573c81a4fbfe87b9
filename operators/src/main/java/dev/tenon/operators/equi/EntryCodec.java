package dev.tenon.operators.equi;

import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Packs the rows of a {@link JoinTable} into as few bytes as can be read back quickly, since a
 * smaller table is a faster one. It works a column at a time, with an offset for each row.
 *
 * <p>A row is the tail of its key, its position if that is kept, and its columns. Each value starts
 * with a tag: 0 for null, or one more than the number of its slot's low bytes that follow, or
 * {@link #ON_HEAP} plus the length of bytes that do not fit a slot. So zeros read as a row of
 * nulls. Eight bytes after a row may be read, and overwritten while it is written.
 */
record EntryCodec(List<FieldStorage> columns, boolean positioned) {
  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private static final int ON_HEAP = Long.BYTES + 1;

  /** The tag of a value whose length follows in four bytes. */
  private static final int LONG_VALUE = 0xff;

  /** By tag, the bits of the next eight bytes that are the value's. */
  private static final long[] MASKS = {
    0, 0, 0xffL, 0xffffL, -1L >>> 40, -1L >>> 32, -1L >>> 24, -1L >>> 16, -1L >>> 8, -1L
  };

  /** How many zeros {@link #read} takes for a row of nulls. */
  int nullRowBytes() {
    return 2 * (columns.size() + 1);
  }

  /** What is stored of a batch, with one value in each vector. */
  List<ColumnVector> values(KeyedBatch batch) {
    List<ColumnVector> values = new ArrayList<>(List.of(tails(batch.key(), batch.rowCount())));
    if (positioned) {
      values.add(ColumnVector.ofNumbers(batch.positions().heads()));
      values.add(tails(batch.positions(), batch.rowCount()));
    }
    for (ColumnVector vector : batch.rows().vectors()) {
      values.add(vector);
      if (vector.storage() == FieldStorage.WIDE_TIMESTAMP) {
        values.add(numbers(Arrays.stream(vector.nanos()).asLongStream().toArray(), vector.nulls()));
      }
    }
    return values;
  }

  private static ColumnVector tails(KeyVector keys, int count) {
    return keys.tails() != null ? keys.tails() : ColumnVector.ofNulls(FieldStorage.BYTES, count);
  }

  private static ColumnVector numbers(long[] slots, boolean @Nullable [] nulls) {
    return new ColumnVector(
        FieldStorage.IN_SLOT, slots, nulls, ColumnVector.NO_NANOS, ColumnVector.NO_HEAP);
  }

  private static boolean hasBytes(FieldStorage storage) {
    return storage == FieldStorage.BYTES || storage == FieldStorage.WIDE_DECIMAL;
  }

  /** Adds the size of each row's value. */
  static void addSizes(ColumnVector values, int[] sizes) {
    long[] slots = values.slots();
    if (hasBytes(values.storage())) {
      for (int row = 0; row < sizes.length; row++) {
        int length = ColumnVector.lengthOf(slots[row]);
        sizes[row] += length + (ON_HEAP + length < LONG_VALUE ? 1 : 1 + Integer.BYTES);
      }
    } else {
      for (int row = 0; row < sizes.length; row++) {
        sizes[row] += 1 + lowBytes(slots[row]);
      }
    }
  }

  private static int lowBytes(long number) {
    return (Long.SIZE + 7 - Long.numberOfLeadingZeros(number)) >>> 3;
  }

  /** Writes each row's value at its offset, and moves that on. */
  static void write(ColumnVector values, byte[] target, int[] offsets) {
    if (hasBytes(values.storage())) {
      for (int row = 0; row < offsets.length; row++) {
        offsets[row] = writeBytes(values.slots()[row], values.heap(), target, offsets[row]);
      }
      return;
    }
    for (int row = 0; row < offsets.length; row++) {
      long number = values.isNull(row) ? 0 : values.slots()[row];
      int size = 1 + lowBytes(number);
      target[offsets[row]] = (byte) (values.isNull(row) ? 0 : size);
      LONGS.set(target, offsets[row] + 1, number);
      offsets[row] += size;
    }
  }

  private static int writeBytes(long slot, byte[] heap, byte[] target, int at) {
    int length = ColumnVector.lengthOf(slot);
    if (slot <= 0) {
      target[at] = (byte) (slot == 0 ? 0 : 1 + length);
      LONGS.set(target, at + 1, slot);
      return at + 1 + length;
    }
    int start = at + 1;
    target[at] = (byte) Math.min(ON_HEAP + length, LONG_VALUE);
    if (ON_HEAP + length >= LONG_VALUE) {
      LONGS.set(target, start, (long) length);
      start += Integer.BYTES;
    }
    System.arraycopy(heap, (int) (slot >> 32), target, start, length);
    return start + length;
  }

  /** Where a packed row goes on if it has the tail of one of some keys; otherwise -1. */
  static int afterTail(byte[] source, int at, @Nullable ColumnVector tails, int row) {
    if (tails == null) {
      return source[at] == 0 ? at + 1 : -1;
    }
    long wanted = tails.slots()[row];
    long found = bytesAt(source, at);
    int start = (int) (wanted >> 32);
    int end = after(found, at);
    boolean same =
        (wanted <= 0 || found <= 0)
            ? found == wanted
            : Arrays.equals(
                source, (int) (found >> 32), end, tails.heap(), start, start + (int) wanted);
    return same ? end : -1;
  }

  /** The tails with which rows start. */
  static @Nullable ColumnVector readTails(byte[] source, int[] offsets, int count) {
    ColumnVector tails = readBytes(FieldStorage.BYTES, source, offsets, count);
    return Arrays.stream(tails.slots()).anyMatch(slot -> slot != 0) ? tails : null;
  }

  /** Rows from after their tails on, with the source as their heap, and no key but a position. */
  KeyedBatch read(byte[] source, int[] offsets, int count) {
    List<KeyVector> positions =
        positioned
            ? List.of(
                new KeyVector(
                    readNumbers(source, offsets, count).slots(), readTails(source, offsets, count)))
            : List.of();
    List<ColumnVector> vectors = new ArrayList<>();
    for (FieldStorage storage : columns) {
      vectors.add(
          switch (storage) {
            case IN_SLOT -> readNumbers(source, offsets, count);
            case BYTES, WIDE_DECIMAL -> readBytes(storage, source, offsets, count);
            case WIDE_TIMESTAMP -> readTimestamps(source, offsets, count);
          });
    }
    return new KeyedBatch(0, positions, new ColumnBatch(count, vectors));
  }

  private static ColumnVector readNumbers(byte[] source, int[] offsets, int count) {
    long[] slots = new long[count];
    boolean[] nulls = null;
    for (int row = 0; row < count; row++) {
      int at = offsets[row];
      int tag = source[at];
      slots[row] = (long) LONGS.get(source, at + 1) & MASKS[tag];
      offsets[row] = at + Math.max(tag, 1);
      if (tag == 0) {
        nulls = nulls == null ? new boolean[count] : nulls;
        nulls[row] = true;
      }
    }
    return numbers(slots, nulls);
  }

  private static ColumnVector readTimestamps(byte[] source, int[] offsets, int count) {
    ColumnVector millis = readNumbers(source, offsets, count);
    long[] slots = readNumbers(source, offsets, count).slots();
    int[] nanos = new int[count];
    Arrays.setAll(nanos, row -> (int) slots[row]);
    return new ColumnVector(
        FieldStorage.WIDE_TIMESTAMP, millis.slots(), millis.nulls(), nanos, ColumnVector.NO_HEAP);
  }

  private static ColumnVector readBytes(
      FieldStorage storage, byte[] source, int[] offsets, int count) {
    long[] slots = new long[count];
    boolean[] nulls = null;
    boolean onHeap = false;
    for (int row = 0; row < count; row++) {
      long slot = bytesAt(source, offsets[row]);
      slots[row] = slot;
      offsets[row] = after(slot, offsets[row]);
      onHeap |= slot > 0;
      if (slot == 0) {
        nulls = nulls == null ? new boolean[count] : nulls;
        nulls[row] = true;
      }
    }
    return new ColumnVector(
        storage, slots, nulls, ColumnVector.NO_NANOS, onHeap ? source : ColumnVector.NO_HEAP);
  }

  private static long bytesAt(byte[] source, int at) {
    int tag = source[at] & 0xff;
    if (tag < ON_HEAP) {
      return tag == 0 ? 0 : FieldStorage.inline(source, at + 1, tag - 1);
    }
    return tag < LONG_VALUE
        ? (at + 1L) << 32 | (tag - ON_HEAP)
        : (at + 1L + Integer.BYTES) << 32 | (int) (long) LONGS.get(source, at + 1);
  }

  /** Where the bytes that were read as a slot end. */
  private static int after(long slot, int at) {
    return (slot > 0 ? (int) (slot >> 32) : at + 1) + ColumnVector.lengthOf(slot);
  }
}

package dev.tenon.operators.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Sorts as many rows as a processor's caches handle well.
 *
 * <p>Each row has one {@code long}: five of its order bytes, then its offset. A radix sort orders
 * those without looking at the rows; where five bytes tie, it loads the next five.
 */
final class RunBuffer {
  static final int LARGEST = 1 << 24;

  private static final long OFFSET = LARGEST - 1;
  private static final int DIGIT_BYTES = 5;
  private static final int FEW = 32;
  private static final int PREFETCHED = 64;
  private static final int MOST_RADIX_BITS = 11;

  private final int capacity;
  private final int[] starts = new int[(1 << MOST_RADIX_BITS) + 1];
  private byte[] bytes = new byte[1 << 10];
  private long[] entries = new long[64];
  private long[] scratch = new long[0];
  private int size;
  private int count;

  /** Stretches still to sort, as start, end and the depth of the bytes that are loaded. */
  private int[] pending = new int[3 * 64];

  private int pendingSize;

  /** Keeps the compiler from dropping loads whose only purpose is to fill the cache. */
  @SuppressWarnings("unused")
  private int touched;

  RunBuffer(int capacity) {
    this.capacity = capacity;
  }

  /** Returns false if there is no room. An empty buffer takes a row of any size. */
  boolean add(KeyedRow row) {
    int end = size + row.size();
    if (end > capacity && count > 0) {
      return false;
    }
    if (end > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(end, Math.min(capacity, 4 * bytes.length)));
    }
    if (count == entries.length) {
      entries = Arrays.copyOf(entries, 2 * count);
    }
    System.arraycopy(row.bytes(), row.offset(), bytes, size, row.size());
    entries[count++] =
        KeyBytes.word(row.bytes(), row.keyOffset(), Math.min(row.orderLength(), DIGIT_BYTES))
            | size;
    size = end;
    return true;
  }

  void clear() {
    size = 0;
    count = 0;
  }

  KeyedRows sorted() {
    if (scratch.length < count) {
      scratch = new long[entries.length];
    }
    push(0, count, 0);
    while (pendingSize > 0) {
      pendingSize -= 3;
      sort(pending[pendingSize], pending[pendingSize + 1], pending[pendingSize + 2]);
    }
    return new KeyedRows() {
      private final KeyedRow row = new KeyedRow();
      private int next;

      @Override
      public @Nullable KeyedRow next() {
        if (next == count) {
          return null;
        }
        if (next % PREFETCHED == 0) {
          prefetch(next, Math.min(next + PREFETCHED, count));
        }
        row.pointTo(bytes, (int) (entries[next++] & OFFSET));
        return row;
      }
    };
  }

  /** Reads some rows' first two cache lines, so that the processor waits for many at once. */
  private void prefetch(int from, int to) {
    int sum = 0;
    for (int i = from; i < to; i++) {
      int offset = (int) (entries[i] & OFFSET);
      sum += bytes[offset] + bytes[Math.min(offset + 63, size - 1)];
    }
    touched += sum;
  }

  private void sort(int from, int to, int depth) {
    long differing = 0;
    for (int i = from + 1; i < to; i++) {
      differing |= entries[i] ^ entries[from];
    }
    if ((differing & ~OFFSET) == 0) {
      descend(from, to, depth + DIGIT_BYTES);
    } else if (to - from <= FEW) {
      sortFew(from, to, depth);
    } else {
      distribute(from, to, depth, Long.SIZE - Long.numberOfLeadingZeros(differing));
    }
  }

  /** Loads the next bytes of rows that tie so far, unless they have none left. */
  private void descend(int from, int to, int depth) {
    boolean more = false;
    for (int i = from; i < to; i++) {
      int offset = (int) (entries[i] & OFFSET);
      int length = Math.min(KeyedRow.orderLength(bytes, offset) - depth, DIGIT_BYTES);
      more |= length > 0;
      entries[i] =
          length > 0
              ? KeyBytes.word(bytes, offset + KeyedRow.HEADER + depth, length) | offset
              : offset;
    }
    if (more) {
      push(from, to, depth);
    }
  }

  private void sortFew(int from, int to, int depth) {
    for (int i = from + 1; i < to; i++) {
      long entry = entries[i];
      int place = i;
      while (place > from && Long.compareUnsigned(entries[place - 1], entry) > 0) {
        entries[place] = entries[place - 1];
        place--;
      }
      entries[place] = entry;
    }
    int tieStart = from;
    for (int i = from + 1; i <= to; i++) {
      if (i == to || ((entries[i] ^ entries[tieStart]) & ~OFFSET) != 0) {
        push(tieStart, i, depth);
        tieStart = i;
      }
    }
  }

  /** One pass of a counting sort, on the bits just below {@code top}. */
  private void distribute(int from, int to, int depth, int top) {
    int bits = Math.min(MOST_RADIX_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(to - from));
    int shift = Math.max(top - bits, Long.bitCount(OFFSET));
    int mask = (1 << (top - shift)) - 1;
    Arrays.fill(starts, 0, mask + 2, 0);
    for (int i = from; i < to; i++) {
      starts[((int) (entries[i] >>> shift) & mask) + 1]++;
    }
    starts[0] = from;
    for (int bucket = 0; bucket <= mask; bucket++) {
      starts[bucket + 1] += starts[bucket];
      push(starts[bucket], starts[bucket + 1], depth);
    }
    for (int i = from; i < to; i++) {
      scratch[starts[(int) (entries[i] >>> shift) & mask]++] = entries[i];
    }
    System.arraycopy(scratch, from, entries, from, to - from);
  }

  private void push(int from, int to, int depth) {
    if (to - from > 1) {
      if (pendingSize == pending.length) {
        pending = Arrays.copyOf(pending, 2 * pendingSize);
      }
      pending[pendingSize++] = from;
      pending[pendingSize++] = to;
      pending[pendingSize++] = depth;
    }
  }
}

package dev.tenon.jobs.file.parquet;

import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.parquet.column.values.bitpacking.Packer;
import org.xerial.snappy.Snappy;

/** Puts one page after another together and compresses it, in arrays that all columns share. */
final class PageBuilder {
  /** Bits are packed for eight values at a time. */
  private static final int GROUP = 8;

  private static final int SHORTEST_RUN = 4 * GROUP;

  private byte[] bytes = {};
  private byte[] compressed = {};
  private int[] numbers = {};
  private int size;

  /** An array in which to gather levels or ids. */
  int[] numbers(int count) {
    if (numbers.length < count + GROUP) {
      numbers = new int[count + GROUP];
    }
    return numbers;
  }

  int size() {
    return size;
  }

  void add(byte[] source, int length) {
    reserve(length);
    System.arraycopy(source, 0, bytes, size, length);
    size += length;
  }

  /** Adds the definition levels of a column that is not nested. */
  void addLevels(BitSet nulls, int rows) {
    reserve(Integer.BYTES);
    int start = size + Integer.BYTES;
    size = start;
    if (nulls.isEmpty()) {
      addRun(1, rows, 1);
    } else {
      int[] levels = numbers(rows);
      Arrays.fill(levels, 0, rows, 1);
      for (int row = nulls.nextSetBit(0); row >= 0; row = nulls.nextSetBit(row + 1)) {
        levels[row] = 0;
      }
      addHybrid(rows, 1);
    }
    LittleEndian.putInt(bytes, start - Integer.BYTES, size - start);
  }

  /** Adds the dictionary ids that are in {@link #numbers}. */
  void addIds(int count, int width) {
    addVarint(width);
    addHybrid(count, width);
  }

  void addBooleans(PlainValues values) {
    int[] bits = numbers(values.count());
    for (int i = 0; i < values.count(); i++) {
      bits[i] = values.bytes()[i];
    }
    pack(0, values.count(), 1);
  }

  /** Long runs as such, and the rest bit-packed. The library's encoder takes four times as long. */
  private void addHybrid(int count, int width) {
    int done = 0;
    for (int at = 0; at + SHORTEST_RUN <= count; ) {
      int end = at + 1;
      if (numbers[at] == numbers[at + SHORTEST_RUN - 1]) {
        while (end < count && numbers[end] == numbers[at]) {
          end++;
        }
      }
      if (end - at < SHORTEST_RUN) {
        at += SHORTEST_RUN;
      } else {
        addPacked(done, at, width);
        addRun(numbers[at], end - at, width);
        done = end;
        at = end;
      }
    }
    addPacked(done, count, width);
  }

  private void addRun(int value, int count, int width) {
    addVarint(count << 1);
    reserve(Integer.BYTES);
    LittleEndian.putInt(bytes, size, value);
    size += (width + 7) / Byte.SIZE;
  }

  private void addPacked(int from, int to, int width) {
    if (to > from) {
      addVarint(((to - from + GROUP - 1) / GROUP) << 1 | 1);
      pack(from, to, width);
    }
  }

  private void pack(int from, int to, int width) {
    int groups = (to - from + GROUP - 1) / GROUP;
    Arrays.fill(numbers, to, from + groups * GROUP, 0);
    reserve(groups * width);
    BytePacker packer = Packer.LITTLE_ENDIAN.newBytePacker(width);
    for (int group = 0; group < groups; group++) {
      packer.pack8Values(numbers, from + group * GROUP, bytes, size + group * width);
    }
    size += groups * width;
  }

  private void addVarint(int value) {
    reserve(Long.BYTES);
    int rest = value;
    for (; rest >= 0x80; rest >>>= 7) {
      bytes[size++] = (byte) (rest | 0x80);
    }
    bytes[size++] = (byte) rest;
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, size + more + Math.min(size + more, 1 << 20));
    }
  }

  /** Returns the page, and starts another. */
  byte[] compress() throws IOException {
    if (compressed.length < Snappy.maxCompressedLength(size)) {
      compressed = new byte[Snappy.maxCompressedLength(bytes.length)];
    }
    int length = Snappy.compress(bytes, 0, size, compressed, 0);
    size = 0;
    return Arrays.copyOf(compressed, length);
  }
}

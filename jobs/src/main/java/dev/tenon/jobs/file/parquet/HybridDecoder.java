package dev.tenon.jobs.file.parquet;

import java.util.Arrays;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * Reads the runs and bit-packed groups in which Parquet keeps levels and dictionary ids. It fills
 * arrays at five times the speed of the library's decoder, which gives one value a call.
 */
final class HybridDecoder {
  private final byte[] bytes;
  private final int end;
  private final int width;
  private int at;
  private long left;
  private boolean packed;
  private long repeated;
  private long bit;

  /** The array must have {@link ChunkPages#PADDING} after the end. */
  HybridDecoder(byte[] bytes, int start, int end, int width) {
    if (width < 0 || width > Integer.SIZE) {
      throw new ParquetDecodingException("values cannot have " + width + " bits");
    }
    this.bytes = bytes;
    this.at = start;
    this.end = end;
    this.width = width;
  }

  /** Passes over the next values if they are a run of this one. */
  boolean skipRunOf(long value, int count) {
    startRun();
    boolean run = !packed && repeated == value && left >= count;
    left -= run ? count : 0;
    return run;
  }

  void read(long[] target, int count) {
    for (int done = 0; done < count; ) {
      startRun();
      int to = done + (int) Math.min(left, count - done);
      if (packed) {
        unpack(target, done, to);
      } else {
        Arrays.fill(target, done, to, repeated);
      }
      left -= to - done;
      done = to;
    }
  }

  private void unpack(long[] target, int from, int to) {
    long next = bit;
    bit += (long) (to - from) * width;
    require(bit <= (long) end * Byte.SIZE);
    long mask = (1L << width) - 1;
    for (int i = from; i < to; i++, next += width) {
      target[i] = LittleEndian.getLong(bytes, (int) (next >>> 3)) >>> (next & 7) & mask;
    }
  }

  private void startRun() {
    while (left == 0) {
      long header = varint();
      packed = (header & 1) != 0;
      left = header >>> 1;
      if (packed) {
        bit = (long) at * Byte.SIZE;
        // The last group may be cut short.
        at = (int) Math.min(end, at + left * width);
        left *= Byte.SIZE;
      } else {
        int length = (width + 7) / Byte.SIZE;
        repeated = LittleEndian.getLong(bytes, at) & ((1L << (length * Byte.SIZE)) - 1);
        at += length;
        require(at <= end);
      }
    }
  }

  private long varint() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      require(at < end && shift < Integer.SIZE);
      byte next = bytes[at++];
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  private static void require(boolean withinPage) {
    if (!withinPage) {
      throw new ParquetDecodingException("a page ends before its values do");
    }
  }
}

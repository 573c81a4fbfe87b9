package dev.tenon.jobs.file.parquet;

import java.util.Arrays;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** The least and greatest of a chunk's values, by which readers skip row groups. */
final class MinMax {
  /** Longer values would swell the footer, which every reader loads. */
  private static final int LONGEST_BYTES = 1024;

  private final PrimitiveTypeName type;
  private final boolean floating;
  private final long sign;

  /** Numbers in a form whose signed order is their own. */
  private long least = Long.MAX_VALUE;

  private long greatest = Long.MIN_VALUE;
  private int width;
  private byte @Nullable [] first;
  private byte @Nullable [] last;

  MinMax(PrimitiveType stored) {
    type = stored.getPrimitiveTypeName();
    floating = type == PrimitiveTypeName.FLOAT || type == PrimitiveTypeName.DOUBLE;
    sign =
        stored.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer
                && !integer.isSigned()
            ? Long.MIN_VALUE
            : 0;
  }

  void add(PlainValues values) {
    width = values.width();
    if (width != PlainValues.VARIABLE) {
      addNumbers(values);
    } else if (values.count() > 0) {
      addBytes(values);
    }
  }

  private void addNumbers(PlainValues values) {
    long low = least;
    long high = greatest;
    for (int i = 0, count = values.count(); i < count; i++) {
      long number = ordered(values.leftAligned(i));
      low = Math.min(low, number);
      high = Math.max(high, number);
    }
    least = low;
    greatest = high;
  }

  /** Its own inverse. */
  private long ordered(long bits) {
    return bits ^ (floating ? bits >> 63 >>> 1 : sign);
  }

  private void addBytes(PlainValues values) {
    byte[] bytes = values.bytes();
    int low = 0;
    int high = 0;
    long lowHead = head(bytes, 0);
    long highHead = lowHead;
    for (int at = 0, size = values.size();
        at < size;
        at += Integer.BYTES + LittleEndian.getInt(bytes, at)) {
      long head = head(bytes, at);
      if (head <= lowHead && isBefore(bytes, at, low)) {
        low = at;
        lowHead = head;
      } else if (head >= highHead && isBefore(bytes, high, at)) {
        high = at;
        highHead = head;
      }
    }
    byte[] lowest = value(bytes, low);
    byte[] highest = value(bytes, high);
    first = first == null || Arrays.compareUnsigned(lowest, first) < 0 ? lowest : first;
    last = last == null || Arrays.compareUnsigned(highest, last) > 0 ? highest : last;
  }

  /** A value's first seven bytes, padded with zeros. They decide most comparisons. */
  private static long head(byte[] bytes, int at) {
    int length = Math.min(LittleEndian.getInt(bytes, at), Long.BYTES - 1);
    long word = LittleEndian.getLong(bytes, at + Integer.BYTES) & ~(-1L << (Byte.SIZE * length));
    return Long.reverseBytes(word) >>> Byte.SIZE;
  }

  private static boolean isBefore(byte[] bytes, int one, int other) {
    int oneLength = LittleEndian.getInt(bytes, one);
    int otherLength = LittleEndian.getInt(bytes, other);
    int common = Math.min(oneLength, otherLength);
    for (int i = 0; i < common; i += Long.BYTES) {
      long a = LittleEndian.getLong(bytes, one + Integer.BYTES + i);
      long b = LittleEndian.getLong(bytes, other + Integer.BYTES + i);
      if (a != b) {
        return i + (Long.numberOfTrailingZeros(a ^ b) >>> 3) < common
            ? Long.compareUnsigned(Long.reverseBytes(a), Long.reverseBytes(b)) < 0
            : oneLength < otherLength;
      }
    }
    return oneLength < otherLength;
  }

  /** No more of it than shows that it is too long. */
  private static byte[] value(byte[] bytes, int at) {
    int length = Math.min(LONGEST_BYTES + 1, LittleEndian.getInt(bytes, at));
    return Arrays.copyOfRange(bytes, at + Integer.BYTES, at + Integer.BYTES + length);
  }

  /** A chunk with a NaN gets no bounds, since readers differ on where NaN belongs. */
  Statistics statistics(long nulls) {
    Statistics statistics = new Statistics().setNull_count(nulls);
    if (first != null && last != null && Math.max(first.length, last.length) <= LONGEST_BYTES) {
      return statistics.setMin_value(first).setMax_value(last);
    }
    long low = ordered(least) >> (Long.SIZE - width * Byte.SIZE);
    long high = ordered(greatest) >> (Long.SIZE - width * Byte.SIZE);
    if (least > greatest || (floating && (Double.isNaN(real(low)) || Double.isNaN(real(high))))) {
      return statistics;
    }
    // The format asks that a bound of zero covers both zeros.
    return statistics
        .setMin_value(plain(floating && real(low) == 0 ? 1L << (width * Byte.SIZE - 1) : low))
        .setMax_value(plain(floating && real(high) == 0 ? 0 : high));
  }

  private double real(long bits) {
    return type == PrimitiveTypeName.FLOAT
        ? Float.intBitsToFloat((int) bits)
        : Double.longBitsToDouble(bits);
  }

  private byte[] plain(long number) {
    byte[] bytes = new byte[Long.BYTES];
    LittleEndian.putLong(bytes, 0, number);
    return Arrays.copyOf(bytes, width);
  }
}

package dev.tenon.jobs.file.text;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks for a byte in eight at a time. */
final class Words {
  /** The top bit of each byte, which only text outside ASCII sets. */
  static final long TOP_BITS = 0x8080808080808080L;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Words() {}

  static long at(byte[] bytes, int offset) {
    return (long) LONGS.get(bytes, offset);
  }

  static void put(byte[] bytes, int offset, long word) {
    LONGS.set(bytes, offset, word);
  }

  /** A word with this byte in every place. */
  static long of(char ascii) {
    return ascii * 0x0101010101010101L;
  }

  /** The top bit of each byte in which two words agree. */
  static long matches(long word, long wanted) {
    long difference = word ^ wanted;
    return ~(((difference & ~TOP_BITS) + ~TOP_BITS) | difference) & TOP_BITS;
  }

  /** The place of the first match, from 0 to 7. */
  static int first(long matches) {
    return Long.numberOfTrailingZeros(matches) >>> 3;
  }
}

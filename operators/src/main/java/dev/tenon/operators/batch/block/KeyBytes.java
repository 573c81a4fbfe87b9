package dev.tenon.operators.batch.block;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Hashes the short byte strings that keys are, eight bytes at a time. */
public final class KeyBytes {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private KeyBytes() {}

  /** Up to eight bytes as an unsigned number, the first one highest, padded with zeros. */
  static long word(byte[] bytes, int offset, int length) {
    if (length >= Long.BYTES) {
      return (long) WORDS.get(bytes, offset);
    }
    if (offset + Long.BYTES <= bytes.length) {
      return (long) WORDS.get(bytes, offset) & ~(-1L >>> (8 * length));
    }
    long word = 0;
    for (int i = 0; i < length; i++) {
      word |= (bytes[offset + i] & 0xffL) << (56 - 8 * i);
    }
    return word;
  }

  public static long hash(byte[] bytes, int offset, int length) {
    long hash = length;
    for (int i = 0; i < length; i += Long.BYTES) {
      hash = mix(hash + word(bytes, offset + i, length - i));
    }
    return hash;
  }

  /** The finalizer of SplitMix64: every bit of the result depends on every bit of the value. */
  public static long mix(long value) {
    long mixed = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
    return mixed ^ (mixed >>> 31);
  }
}

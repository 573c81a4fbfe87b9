package dev.tenon.schemas.values;

import java.nio.ByteOrder;
import java.util.Arrays;

/** A reusable buffer for bytes whose unsigned order is the order of the values put into it. */
public final class KeyBuffer {
  private static final java.lang.invoke.VarHandle LONGS =
      java.lang.invoke.MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private byte[] bytes = new byte[64];
  private int length;

  public void clear() {
    length = 0;
  }

  /** The buffer itself, of which {@link #length()} bytes are in use. */
  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(bytes, length);
  }

  public void putByte(int value) {
    reserve(1);
    bytes[length++] = (byte) value;
  }

  public void putBytes(byte[] source, int offset, int count) {
    reserve(count);
    System.arraycopy(source, offset, bytes, length, count);
    length += count;
  }

  /** Any bytes and then 0, which ends them. The bytes 0, 1 and those from 0xfe up take two. */
  void putEscaped(byte[] source, int offset, int count) {
    reserve(2 * count + 1);
    int end = length;
    for (int i = offset; i < offset + count; i++) {
      byte b = source[i];
      if (b >= -2 && b <= 1) {
        bytes[end++] = (byte) (b < 0 ? 0xfe : 1);
        bytes[end++] = (byte) (b & 1);
      } else {
        bytes[end++] = b;
      }
    }
    bytes[end] = 0;
    length = end + 1;
  }

  /** Eight bytes that order as signed numbers do. */
  public void putLong(long value) {
    reserve(Long.BYTES);
    LONGS.set(bytes, length, value ^ Long.MIN_VALUE);
    length += Long.BYTES;
  }

  /** One to nine bytes that order as signed numbers do: a sign and size, then the number. */
  public void putShortest(long value) {
    int size = (71 - Long.numberOfLeadingZeros(value < 0 ? ~value : value)) / 8;
    reserve(1 + Long.BYTES);
    bytes[length++] = (byte) (value < 0 ? 0x7f - size : 0x80 + size);
    LONGS.set(bytes, length, value << (64 - 8 * size));
    length += size;
  }

  /**
   * What {@link #putShortest} would write, from the high end of a word; 0 if it does not fit one.
   */
  public static long shortestWord(long value) {
    int size = (71 - Long.numberOfLeadingZeros(value < 0 ? ~value : value)) / 8;
    long first = value < 0 ? 0x7f - size : 0x80 + size;
    return size == Long.BYTES ? 0 : first << 56 | (value << (56 - 8 * size) & -1L >>> 8);
  }

  /**
   * Likewise for {@link #putEscaped} of up to seven bytes, which lie in a word from its low end; 0
   * if one of them takes two.
   */
  public static long escapedWord(long text, int length) {
    long used = ~(-1L << (8 * length));
    long padded = (text & used) | (0x4040404040404040L & ~used);
    long twos = 0x0202020202020202L;
    long escaped =
        (((padded - twos) & ~padded) | ((~padded - twos) & padded)) & 0x8080808080808080L;
    return escaped != 0 ? 0 : Long.reverseBytes(text & used);
  }

  private void reserve(int count) {
    if (length + count > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(length + count, 2 * bytes.length));
    }
  }
}

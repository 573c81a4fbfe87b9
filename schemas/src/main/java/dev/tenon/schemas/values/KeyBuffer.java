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

  private void reserve(int count) {
    if (length + count > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(length + count, 2 * bytes.length));
    }
  }
}

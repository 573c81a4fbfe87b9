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

package dev.tenon.schemas.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryStringData;

/**
 * Stored text, seen one byte at a time so that plain numbers and times parse without decoding.
 * {@link #charAt} is right only for ASCII; {@link #toString} always is.
 */
public final class Utf8View implements CharSequence {
  private final byte[] bytes;
  private final int offset;
  private final int length;

  public Utf8View(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.offset = offset;
    this.length = length;
  }

  public Utf8View(StringData text) {
    BinaryStringData binary = (BinaryStringData) text;
    MemorySegment[] segments = binary.getSegments();
    boolean inPlace = segments.length == 1 && !segments[0].isOffHeap();
    this.bytes = inPlace ? segments[0].getArray() : binary.toBytes();
    this.offset = inPlace ? binary.getOffset() : 0;
    this.length = binary.getSizeInBytes();
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public char charAt(int index) {
    return (char) (bytes[offset + index] & 0xff);
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return new Utf8View(bytes, offset + start, end - start);
  }

  @Override
  public String toString() {
    return new String(bytes, offset, length, UTF_8);
  }
}

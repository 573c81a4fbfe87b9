package dev.tenon.schemas.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryRowData;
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

    boolean direct = isOneArray(binary.getSegments());
    this.bytes = direct ? binary.getSegments()[0].getArray() : binary.toBytes();
    this.offset = direct ? binary.getOffset() : 0;
    this.length = binary.getSizeInBytes();
  }

  /** A string field that is not null. That of a binary row on the heap is read where it lies. */
  public Utf8View(RowData row, int field) {
    if (row instanceof BinaryRowData binary && isOneArray(binary.getSegments())) {
      this.bytes = binary.getSegments()[0].getArray();
      this.offset = offsetOf(binary, field);
      this.length = lengthOf(binary, field);
    } else {
      this.bytes = row.getString(field).toBytes();
      this.offset = 0;
      this.length = bytes.length;
    }
  }

  /** Where a string field's bytes start in the memory that the row lies in. */
  public static int offsetOf(BinaryRowData row, int field) {
    long slot = row.getLong(field);
    // Up to seven bytes lie in the field's own slot, which is then negative.
    return row.getOffset()
        + (slot < 0
            ? BinaryRowData.calculateBitSetWidthInBytes(row.getArity()) + Long.BYTES * field
            : (int) (slot >> 32));
  }

  /** How many bytes a string field has. */
  public static int lengthOf(BinaryRowData row, int field) {
    long slot = row.getLong(field);
    return slot < 0 ? (int) (slot >>> 56) & 0x7f : (int) slot;
  }

  /** Whether some bytes are UTF-8. */
  public static boolean isValid(byte[] bytes, int offset, int length) {
    for (int at = offset; at < offset + length; at++) {
      if (bytes[at] < 0) {
        try {
          UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, offset, length));
          return true;
        } catch (CharacterCodingException e) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean isOneArray(MemorySegment[] segments) {
    return segments.length == 1 && !segments[0].isOffHeap();
  }

  /** The array in which the text lies, from {@link #offset()} on. */
  public byte[] array() {
    return bytes;
  }

  public int offset() {
    return offset;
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

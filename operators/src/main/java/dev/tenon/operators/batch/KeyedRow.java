package dev.tenon.operators.batch;

import dev.tenon.schemas.values.KeyBuffer;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * A view of one packed row with its key and position. It is pointed at each row in turn, so a row
 * that is needed later must be {@linkplain #copyFrom copied}.
 *
 * <p>The layout is three lengths, then the key, the position and the binary row. Rows sort by key
 * and position together, which are called their order bytes.
 */
public final class KeyedRow {
  static final int HEADER = 3 * Integer.BYTES;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] bytes = new byte[0];
  private MemorySegment[] memory = {MemorySegmentFactory.wrap(bytes)};
  private byte[] own = bytes;
  private int keyOffset;
  private int keyLength;
  private int positionLength;
  private int rowLength;

  static void writeHeader(
      byte[] target, int offset, int keyLength, int positionLength, int rowLength) {
    INTS.set(target, offset, keyLength);
    INTS.set(target, offset + 4, positionLength);
    INTS.set(target, offset + 8, rowLength);
  }

  /** The length of the order bytes of the packed row at an offset. */
  static int orderLength(byte[] source, int offset) {
    return (int) INTS.get(source, offset) + (int) INTS.get(source, offset + 4);
  }

  /** The whole size of the packed row at an offset. */
  static int size(byte[] source, int offset) {
    return HEADER + orderLength(source, offset) + (int) INTS.get(source, offset + 8);
  }

  /** Points at a packed row, and returns where the next one starts. */
  public int pointTo(byte[] source, int offset) {
    if (source != bytes) {
      bytes = source;
      memory = new MemorySegment[] {MemorySegmentFactory.wrap(source)};
    }
    keyOffset = offset + HEADER;
    keyLength = (int) INTS.get(source, offset);
    positionLength = (int) INTS.get(source, offset + 4);
    rowLength = (int) INTS.get(source, offset + 8);
    return keyOffset + keyLength + positionLength + rowLength;
  }

  /** Becomes a copy that stays as it is when the other moves on. */
  public void copyFrom(KeyedRow other) {
    System.arraycopy(other.bytes, other.offset(), ownBuffer(other.size()), 0, other.size());
    pointTo(own, 0);
  }

  /** Becomes a copy of a packed row in managed memory. */
  public void copyFrom(ManagedPages pages, long address, int size) {
    pages.read(address, ownBuffer(size), 0, size);
    pointTo(own, 0);
  }

  private byte[] ownBuffer(int size) {
    if (own.length < size) {
      own = new byte[size + (size >> 1)];
    }
    return own;
  }

  /** The array that the offsets refer to. */
  public byte[] bytes() {
    return bytes;
  }

  /** Where the packed row starts. */
  public int offset() {
    return keyOffset - HEADER;
  }

  /** The size of the packed row. */
  public int size() {
    return HEADER + keyLength + positionLength + rowLength;
  }

  public int keyOffset() {
    return keyOffset;
  }

  public int keyLength() {
    return keyLength;
  }

  public int positionOffset() {
    return keyOffset + keyLength;
  }

  public int positionLength() {
    return positionLength;
  }

  int orderLength() {
    return keyLength + positionLength;
  }

  /** Points a row of the right width at the fields, and returns it. */
  public BinaryRowData row(BinaryRowData reuse) {
    reuse.pointTo(memory, keyOffset + keyLength + positionLength, rowLength);
    return reuse;
  }

  public void appendPosition(KeyBuffer target) {
    target.putBytes(bytes, positionOffset(), positionLength);
  }

  public long keyHash() {
    return KeyBytes.hash(bytes, keyOffset, keyLength);
  }

  /** Which of some parts the key falls in. Round 0 is the shuffle's, and each is independent. */
  public int part(int round, int parts) {
    return KeyBytes.part(keyHash(), round, parts);
  }

  /**
   * Compares the keys without their first bytes. Neither rest may be a proper prefix of the other.
   */
  public int compareKeyFrom(int start, KeyedRow other) {
    return KeyBytes.compare(
        bytes,
        keyOffset + start,
        other.bytes,
        other.keyOffset + start,
        Math.min(keyLength, other.keyLength) - start);
  }

  public boolean hasKey(byte[] key, int offset, int length) {
    return keyLength == length && KeyBytes.compare(bytes, keyOffset, key, offset, length) == 0;
  }

  /** Where the binary row starts. It ends with the packed row. */
  public int rowOffset() {
    return keyOffset + keyLength + positionLength;
  }

  public int rowLength() {
    return rowLength;
  }

  public boolean hasKeyOf(KeyedRow other) {
    return keyLength == other.keyLength && sharesKeyPrefix(other, keyLength);
  }

  /** Whether both keys are at least this long, and the same up to there. */
  public boolean sharesKeyPrefix(KeyedRow other, int length) {
    return keyLength >= length
        && other.keyLength >= length
        && KeyBytes.compare(bytes, keyOffset, other.bytes, other.keyOffset, length) == 0;
  }

  /** Compares order bytes, as far as the shorter go. */
  public int compareOrder(KeyedRow other) {
    return KeyBytes.compare(
        bytes,
        keyOffset,
        other.bytes,
        other.keyOffset,
        Math.min(orderLength(), other.orderLength()));
  }
}

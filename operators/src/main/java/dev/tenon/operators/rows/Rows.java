package dev.tenon.operators.rows;

import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;

/** Converts between a binary row and the bytes in which it travels and is stored. */
public final class Rows {
  private Rows() {}

  /** A view of the bytes; nothing is copied. */
  public static BinaryRowData wrap(byte[] bytes, int width) {
    BinaryRowData row = new BinaryRowData(width);
    row.pointTo(MemorySegmentFactory.wrap(bytes), 0, bytes.length);
    return row;
  }

  /** Copies the row's bytes into an array. */
  public static void copy(BinaryRowData row, byte[] target, int offset) {
    MemorySegment[] segments = row.getSegments();
    if (segments.length == 1 && !segments[0].isOffHeap()) {
      System.arraycopy(
          segments[0].getArray(), row.getOffset(), target, offset, row.getSizeInBytes());
    } else {
      BinarySegmentUtils.copyToBytes(
          segments, row.getOffset(), target, offset, row.getSizeInBytes());
    }
  }

  /** A copy of the row's bytes. */
  public static byte[] bytes(BinaryRowData row) {
    return BinarySegmentUtils.copyToBytes(row.getSegments(), row.getOffset(), row.getSizeInBytes());
  }
}

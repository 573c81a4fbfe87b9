package dev.tenon.operators.rows;

import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Shows one row's bytes after another as a binary row. It copies them, which costs less than the
 * three objects that {@link Rows#wrap} makes.
 */
public final class RowView {
  private final BinaryRowData row;
  private byte[] copy = {};
  private MemorySegment[] segments = {MemorySegmentFactory.wrap(copy)};

  public RowView(int width) {
    row = new BinaryRowData(width);
  }

  /** The row, which with any text read from it is valid until the next call. */
  public BinaryRowData of(byte[] bytes) {
    return of(bytes, 0, bytes.length);
  }

  /** Likewise for a part of an array. */
  public BinaryRowData of(byte[] bytes, int start, int length) {
    if (length > copy.length) {
      copy = new byte[length];
      segments = new MemorySegment[] {MemorySegmentFactory.wrap(copy)};
    }
    System.arraycopy(bytes, start, copy, 0, length);
    row.pointTo(segments, 0, length);
    return row;
  }
}

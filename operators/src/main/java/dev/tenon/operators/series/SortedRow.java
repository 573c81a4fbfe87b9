package dev.tenon.operators.series;

import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.rows.RowView;
import dev.tenon.schemas.values.KeyBuffer;
import java.nio.ByteBuffer;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * A copy of a batch row and its position.
 *
 * @param bytes the position, the binary row, and four bytes that hold the position's length
 */
@SuppressWarnings("ArrayRecordComponent")
public record SortedRow(byte[] bytes, Object point) implements TimedRow {
  static byte[] copy(KeyedRow row) {
    int length = row.offset() + row.size() - row.positionOffset();
    byte[] bytes = new byte[length + Integer.BYTES];
    System.arraycopy(row.bytes(), row.positionOffset(), bytes, 0, length);
    ByteBuffer.wrap(bytes).putInt(length, row.positionLength());
    return bytes;
  }

  static BinaryRowData row(byte[] bytes, RowView view) {
    int start = positionLength(bytes);
    return view.of(bytes, start, bytes.length - Integer.BYTES - start);
  }

  @Override
  public BinaryRowData row(RowView view) {
    return row(bytes, view);
  }

  public void appendPosition(KeyBuffer target) {
    target.putBytes(bytes, 0, positionLength(bytes));
  }

  private static int positionLength(byte[] bytes) {
    return ByteBuffer.wrap(bytes).getInt(bytes.length - Integer.BYTES);
  }
}

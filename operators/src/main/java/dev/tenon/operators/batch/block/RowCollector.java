package dev.tenon.operators.batch.block;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Makes columns of rows that come one at a time. */
public final class RowCollector {
  private final int fullBytes;

  private final TableSchema table;
  private byte[] bytes = new byte[1 << 10];
  private int[] starts = new int[16];
  private int size;
  private int rowCount;

  public RowCollector(TableSchema table) {
    this.table = table;
    this.fullBytes = Block.usualBytes(table.width());
  }

  public void add(BinaryRowData row) {
    int end = size + row.getSizeInBytes();
    if (end > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(end, 2 * bytes.length));
    }
    if (rowCount == starts.length) {
      starts = Arrays.copyOf(starts, 2 * rowCount);
    }
    Rows.copy(row, bytes, size);
    starts[rowCount++] = size;
    size = end;
  }

  public boolean isEmpty() {
    return rowCount == 0;
  }

  /** Whether there are enough rows for a block. */
  public boolean isFull() {
    return size >= fullBytes;
  }

  /** Returns the rows added so far, and starts again. */
  public ColumnBatch take() {
    ColumnBatch batch =
        new ColumnBatch(
            rowCount,
            IntStream.range(0, table.width())
                .mapToObj(field -> Transposition.readColumn(table, field, bytes, starts, rowCount))
                .toList());
    if (batch.vectors().stream().anyMatch(vector -> vector.heap().length > 0)) {
      // The old array is their heap. The room that one huge row took is not made again.
      bytes = new byte[Math.min(size, fullBytes) / 8 * 9];
    }
    size = 0;
    rowCount = 0;
    return batch;
  }
}

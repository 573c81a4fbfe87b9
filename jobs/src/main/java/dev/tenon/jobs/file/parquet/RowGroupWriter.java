package dev.tenon.jobs.file.parquet;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.RowGroup;

/** Gathers blocks into row groups, a column at a time, and ends the file with their footer. */
final class RowGroupWriter implements Encoding.Writer {
  private static final int GROUP_ROWS = 1 << 20;
  private static final long LARGEST_GROUP_BYTES = 64 << 20;
  private static final int HEAP_BYTES_IN_STEP = 1 << 20;

  private final TableSchema table;
  private final OutputStream out;
  private final List<WrittenColumn> columns;
  private final long groupBytes;
  private final PageBuilder page = new PageBuilder();
  private final RowGroupList groups = new RowGroupList();
  private final Deque<ColumnEncoder> encoders = new ArrayDeque<>();
  private long offset = Footer.MAGIC.length();
  private long rowsBefore;
  private int rows;

  /** The stream has had the file's first bytes. */
  RowGroupWriter(TableSchema table, OutputStream out) {
    this.table = table;
    this.out = out;
    this.columns =
        IntStream.range(0, table.width()).mapToObj(i -> new WrittenColumn(table, i)).toList();
    // Every core may hold a row group.

    this.groupBytes = Math.min(LARGEST_GROUP_BYTES, HeapBudget.partPerTask(8));
  }

  @Override
  public void write(Block block) throws IOException {
    ColumnBatch rest = block.columns();
    while (rest.rowCount() > 0) {
      if (rows == 0) {
        columns.forEach(column -> encoders.add(column.startChunk(page)));
      }
      int count = Math.min(GROUP_ROWS - rows, rest.rowsWithin(HEAP_BYTES_IN_STEP));
      long buffered = 0;
      int column = 0;
      for (ColumnEncoder encoder : encoders) {
        encoder.write(rest.vector(column++), count);
        buffered += encoder.bufferedBytes();
      }
      rows += count;
      if (rows == GROUP_ROWS || buffered >= groupBytes) {
        endGroup();
      }
      rest = rest.slice(count, rest.rowCount());
    }
  }

  private void endGroup() throws IOException {
    long start = offset;
    long uncompressed = 0;
    List<ColumnChunk> chunks = new ArrayList<>();
    // Each is let go of at once, since it builds a dictionary as it finishes.
    while (!encoders.isEmpty()) {
      for (ChunkBuffer buffer : encoders.remove().finish()) {
        ColumnChunk chunk = buffer.writeTo(out, offset);
        chunks.add(chunk);
        offset += buffer.size();
        uncompressed += chunk.getMeta_data().getTotal_uncompressed_size();
      }
    }
    groups.add(
        new RowGroup(chunks, uncompressed, rows)
            .setFile_offset(start)
            .setTotal_compressed_size(offset - start));
    rowsBefore += rows;

    rows = 0;
  }

  @Override
  public void close() throws IOException {
    try (out) {
      if (rows > 0) {
        endGroup();
      }
      Footer.write(table, groups, rowsBefore, out);
    }
  }
}

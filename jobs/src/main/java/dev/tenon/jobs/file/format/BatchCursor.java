package dev.tenon.jobs.file.format;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.RowWriter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Walks batches row by row. */
final class BatchCursor implements Piece.Cursor {
  private final Piece.Batches batches;
  private @Nullable ColumnBatch batch;
  private int row;

  BatchCursor(Piece.Batches batches) {
    this.batches = batches;
  }

  @Override
  public boolean next(RowWriter writer) throws IOException {
    if (batch == null || ++row == batch.rowCount()) {
      // Until there is a batch again, the mark is that of a failure to read one.
      batch = null;
      row = 0;
      batch = batches.next(Long.MAX_VALUE);
      if (batch == null) {
        return false;
      }
    }
    batch.copyRow(row, writer);
    return true;
  }

  @Override
  public long mark() {
    return batch == null ? batches.mark() : batches.mark(row);
  }

  @Override
  public long skipped() {
    return batches.skipped();
  }

  @Override
  public long padded() {
    return batches.padded();
  }

  @Override
  public void close() throws IOException {
    batches.close();
  }
}

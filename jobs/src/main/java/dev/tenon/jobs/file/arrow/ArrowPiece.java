package dev.tenon.jobs.file.arrow;

import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Record batches that follow one another.
 *
 * @param rowCount negative for all of a stream
 */
record ArrowPiece(StoredFile file, int firstBatch, long rowsBefore, long rowCount)
    implements Piece {
  @Override
  public OptionalLong rows() {
    return rowCount < 0 ? OptionalLong.empty() : OptionalLong.of(rowCount);
  }

  @Override
  public Piece.Cursor read(boolean[] wanted) throws IOException {
    IpcReader batches = new IpcReader(file);
    try {
      return new Rows(this, batches, wanted);
    } catch (IOException | RuntimeException e) {
      batches.close();
      throw e;
    }
  }

  @Override
  public String place(long mark) {
    return file.label() + ", row " + (rowsBefore + mark);
  }

  private static final class Rows implements Piece.Cursor {
    private final ArrowPiece piece;
    private final IpcReader batches;
    private final VectorSchemaRoot batch;
    private final List<ReadVector> columns;
    private final int[] wanted;
    private int nextBatch;
    private int inBatch;
    private long row;

    Rows(ArrowPiece piece, IpcReader batches, boolean[] wanted) throws IOException {
      this.piece = piece;
      this.batches = batches;
      this.batch = batches.batch();
      this.columns = batches.columns();
      this.wanted = IntStream.range(0, wanted.length).filter(i -> wanted[i]).toArray();
      this.nextBatch = piece.firstBatch;
    }

    @Override
    public boolean next(RowWriter writer) throws IOException {
      if (row == piece.rowCount) {
        return false;
      }
      for (; inBatch >= batch.getRowCount(); inBatch = 0) {
        if (!batches.load(nextBatch++)) {
          return false;
        }
      }
      row++;
      for (int column : wanted) {
        try {
          writer.set(column, columns.get(column).get(inBatch));
        } catch (UserException e) {
          throw Column.unread(batch.getVector(column).getName()).blame(e);
        } catch (RuntimeException e) {
          throw new IOException("it is damaged at row " + (piece.rowsBefore + row), e);
        }
      }
      inBatch++;
      if (writer.finish().getSizeInBytes() > Limits.ROW_BYTES) {
        throw Limits.rowTooLong();
      }
      return true;
    }

    @Override
    public long mark() {
      return row;
    }

    @Override
    public void close() throws IOException {
      batches.close();
    }
  }
}

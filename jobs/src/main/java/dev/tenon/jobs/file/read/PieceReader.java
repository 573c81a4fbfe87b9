package dev.tenon.jobs.file.read;

import dev.tenon.jobs.file.TimeWindow;
import dev.tenon.jobs.file.format.Piece;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.UserException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Packs the rows of one piece into blocks. A row's position is the piece's number and then its own.
 */
public final class PieceReader implements Closeable {
  private static final int ROW_BITS = 40;

  private final ScanPiece scan;
  private final long firstPosition;
  private final long firstRow;
  private final Piece.Cursor cursor;
  private final RowWriter own;
  private final RowWriter mapped;
  private final RowBlock.Builder block;
  private final ByteBuffer position = ByteBuffer.allocate(Long.BYTES);
  private long rowsRead;
  private boolean finished;

  /** Starts at the split's first row that has not been sent. */
  public PieceReader(ScanPiece scan, PieceSplit split, RowBlock.Builder block) {
    this.scan = scan;
    this.firstPosition = (long) split.piece() << ROW_BITS;
    this.firstRow = Math.max(scan.firstRow(), split.rowsRead());
    this.own = new RowWriter(scan.piece().schema());
    this.mapped = new RowWriter(scan.mapping().table());
    this.block = block;
    this.cursor = scan.piece().open(scan.mapping().wanted());
  }

  /** The next block, which may be empty. */
  public RowBlock next() {
    try {
      fill();
      return block.take(scan.input());
    } catch (UserException e) {
      throw scan.mapping().options().advise(e).at(scan.piece().piece().place(cursor.mark()));
    } catch (IOException e) {
      throw scan.piece().file().location().unreadable(e);
    }
  }

  private void fill() throws IOException {
    TimeWindow window = scan.window();
    // The limit lets the task do other work while a long stretch is filtered out.
    for (int count = 0; count < 1 << 16 && !block.isFull(); count++) {
      own.start();
      if (rowsRead >= scan.endRow() || !cursor.next(own)) {
        scan.piece().file().checkUnchanged();
        finished = true;
        return;
      }
      long number = rowsRead++;
      if (number >= firstRow) {
        BinaryRowData row = scan.mapping().apply(own.finish(), mapped);
        if (window == null || window.holds(row)) {
          block.add(position.putLong(0, firstPosition | number).array(), 0, Long.BYTES, row);
        }
      }
    }
  }

  public boolean isFinished() {
    return finished;
  }

  long rowsRead() {
    return Math.max(rowsRead, firstRow);
  }

  long skipped() {
    return cursor.skipped();
  }

  long padded() {
    return cursor.padded();
  }

  @Override
  public void close() throws IOException {
    cursor.close();
  }
}

package dev.tenon.jobs.file.read;

import dev.tenon.jobs.file.TimeWindow;
import dev.tenon.jobs.file.format.Piece;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockSequencer;
import dev.tenon.operators.batch.block.RowCollector;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.UserException;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Makes blocks of the rows of one piece: a batch at a time if the piece has batches and no value
 * has to be converted, and row by row otherwise. A row's position is the piece's number and then
 * its own.
 */
public final class PieceReader implements Closeable {
  private static final int ROW_BITS = 40;
  private static final byte[] NO_PREFIX = {};

  private final ScanPiece scan;
  private final long firstPosition;
  private final long firstRow;
  private final Piece.Reading reading;
  private final List<Consumer<ColumnBatch>> guessChecks;
  private final RowWriter own;
  private final RowWriter mapped;
  private final RowCollector collected;
  private final BlockSequencer succession = new BlockSequencer();

  private @Nullable UnaryOperator<ColumnBatch> mapping;
  private long rowsRead;
  private boolean finished;

  /** Starts at the split's first row that has not been sent. */
  public PieceReader(ScanPiece scan, PieceSplit split) {
    this.scan = scan;
    this.firstPosition = (long) split.piece() << ROW_BITS;
    this.firstRow = Math.max(scan.firstRow(), split.rowsRead());
    this.own = new RowWriter(scan.piece().schema());
    this.mapped = new RowWriter(scan.mapping().table());
    this.collected = new RowCollector(scan.mapping().table());
    this.guessChecks = scan.mapping().guesses().stream().map(GuessCheck::start).toList();
    boolean[] wanted = scan.mapping().wanted();
    Piece.Batches batches =
        scan.mapping().changesValues() ? null : scan.piece().openBatches(wanted);
    this.reading = batches != null ? batches : scan.piece().open(wanted);
  }

  /** The next block, which may be empty. Every reading of a piece gives the same blocks. */
  public Block next() {
    try {
      Block next =
          reading instanceof Piece.Batches batches
              ? columns(batches)
              : rows((Piece.Cursor) reading);
      return next.rowCount() == 0 ? next : succession.next(next);
    } catch (UserException e) {
      throw scan.mapping().options().advise(e).at(scan.piece().piece().place(reading.mark()));
    } catch (IOException e) {
      throw scan.piece().file().location().unreadable(e);
    }
  }

  private Block columns(Piece.Batches batches) throws IOException {
    ColumnBatch batch;
    do {
      batch =
          rowsRead < scan.endRow()
              ? batches.next(
                  Math.min(
                      scan.endRow() - rowsRead,
                      ColumnBatch.rowsFor(scan.mapping().table().width())))
              : null;
      if (batch == null) {
        finish();
        return block(collected.take(), rowsRead);
      }
      for (Consumer<ColumnBatch> check : guessChecks) {
        check.accept(batch);
      }
      rowsRead += batch.rowCount();
    } while (rowsRead <= firstRow);
    int count = (int) Math.min(batch.rowCount(), rowsRead - firstRow);
    if (mapping == null) {
      mapping = scan.mapping().ofBatches();
    }
    batch = mapping.apply(batch.slice(batch.rowCount() - count, batch.rowCount()));
    TimeWindow window = scan.window();
    return block(window == null ? batch : window.filter(batch, mapped), rowsRead - count);
  }

  private Block block(ColumnBatch rows, long firstNumber) {
    return Block.of(scan.input(), rows, NO_PREFIX, firstPosition | firstNumber);
  }

  private Block rows(Piece.Cursor cursor) throws IOException {
    TimeWindow window = scan.window();
    long first = rowsRead();
    // The limit lets the task do other work while a long stretch is filtered out.
    for (int count = 0; count < 1 << 16 && !collected.isFull(); count++) {
      own.start();
      if (rowsRead >= scan.endRow() || !cursor.next(own)) {
        finish();
        break;
      }
      if (rowsRead++ >= firstRow) {
        BinaryRowData row = scan.mapping().apply(own.finish(), mapped);
        if (window == null || window.holds(row)) {
          collected.add(row);
        }
      }
    }
    return block(collected.take(), first);
  }

  private void finish() throws IOException {
    scan.piece().file().checkUnchanged();
    finished = true;
  }

  public boolean isFinished() {
    return finished;
  }

  long rowsRead() {
    return Math.max(rowsRead, firstRow);
  }

  long skipped() {
    return reading.skipped();
  }

  long padded() {
    return reading.padded();
  }

  @Override
  public void close() throws IOException {
    reading.close();
  }
}

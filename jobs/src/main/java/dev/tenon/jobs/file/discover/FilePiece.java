package dev.tenon.jobs.file.discover;

import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * A piece with what is needed to read it and to say where it failed.
 *
 * @param schema that of its own file
 */
public record FilePiece(StoredFile file, TableSchema schema, Piece piece) implements Serializable {
  /** Is shown rows until it returns false. */
  public interface Visitor {
    boolean row(BinaryRowData row, long mark);
  }

  public Piece.Cursor open(boolean[] wanted) {
    try {
      return piece.read(wanted);
    } catch (IOException e) {
      throw file.location().unreadable(e);
    }
  }

  /** Null unless the piece is read a column at a time. */
  public Piece.@Nullable Batches openBatches(boolean[] wanted) {
    try {
      return piece instanceof Piece.Columnar columnar ? columnar.batches(wanted) : null;
    } catch (IOException e) {
      throw file.location().unreadable(e);
    }
  }

  /** Reads the piece on the client. */
  public void visit(boolean[] wanted, Visitor visitor) {
    RowWriter row = new RowWriter(schema);
    try (Piece.Cursor cursor = open(wanted)) {
      try {
        do {
          row.start();
        } while (cursor.next(row) && visitor.row(row.finish(), cursor.mark()));
      } catch (UserException e) {
        throw e.at(piece.place(cursor.mark()));
      }
      file.checkUnchanged();
    } catch (IOException e) {
      throw file.location().unreadable(e);
    }
  }

  /** The number of rows, or any number from {@code enough} up if there are that many. */
  public long countRows(long enough) {
    return piece
        .rows()
        .orElseGet(
            () -> {
              long[] count = {0};
              visit(new boolean[schema.width()], (row, mark) -> ++count[0] < enough);
              return count[0];
            });
  }
}

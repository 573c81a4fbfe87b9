package dev.tenon.jobs.file.format;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.RowWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A stretch of one file's rows that can be read by itself, on any machine. */
public interface Piece extends Serializable {
  /** The number of rows, if it is known without reading them. */
  default OptionalLong rows() {
    return OptionalLong.empty();
  }

  /** Starts to read. Columns that are not wanted, by their position in the part, may stay null. */
  Cursor read(boolean[] wanted) throws IOException;

  /** Turns a {@link Reading#mark} into a place such as {@code trades.csv:17}. It may be slow. */
  String place(long mark);

  /** A piece that is read a column at a time. */
  interface Columnar extends Piece {
    /** As {@link #read}. Every reading of the same columns is cut at the same rows. */
    Batches batches(boolean[] wanted) throws IOException;

    @Override
    default Cursor read(boolean[] wanted) throws IOException {
      return new BatchCursor(batches(wanted));
    }
  }

  /** Walks a piece's rows. */
  interface Cursor extends Reading {
    /** Sets the next row's fields, from left to right, in a row that the caller has started. */
    boolean next(RowWriter row) throws IOException;
  }

  /** Walks a piece's rows a batch at a time. */
  interface Batches extends Reading {
    /** Between one and {@code most} rows, with a vector for each column; null at the end. */
    @Nullable ColumnBatch next(long most) throws IOException;

    /** Where in the piece one of the latest batch's rows is. */
    long mark(int row);
  }

  /** One pass over a piece. The caller adds the place to whatever it throws. */
  interface Reading extends Closeable {

    /** Where in the piece the latest row or failure is. It grows from row to row. */
    long mark();

    /** How many empty rows have been passed over. */
    default long skipped() {
      return 0;
    }

    /** How many rows lacked their last fields. */
    default long padded() {
      return 0;
    }
  }
}

package dev.tenon.jobs.file.format;

import dev.tenon.operators.rows.RowWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.OptionalLong;

/** A stretch of one file's rows that can be read by itself, on any machine. */
public interface Piece extends Serializable {
  /** The number of rows, if it is known without reading them. */
  default OptionalLong rows() {
    return OptionalLong.empty();
  }

  /** Starts to read. Columns that are not wanted, by their position in the part, may stay null. */
  Cursor read(boolean[] wanted) throws IOException;

  /**
   * Turns a cursor's {@link Cursor#mark} into a place such as {@code trades.csv:17}. It may be
   * slow.
   */
  String place(long mark);

  /** Walks a piece's rows. The caller adds the place to whatever it throws. */
  interface Cursor extends Closeable {
    /** Sets the next row's fields, from left to right, in a row that the caller has started. */
    boolean next(RowWriter row) throws IOException;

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

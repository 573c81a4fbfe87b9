package dev.tenon.operators.batch;

import dev.tenon.operators.rows.Tallies;
import dev.tenon.schemas.TableSchema;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A table that a step can read for itself, piece by piece and in any task. The pieces hold its rows
 * in order, and each gives the same blocks whenever it is read.
 */
public interface Scan extends Serializable {
  TableSchema schema();

  BatchTable.Size size();

  int pieceCount();

  Reader open(int piece) throws IOException;

  /** The blocks of one piece, each an unbroken stretch of the table. */
  interface Reader extends Closeable {
    /** The next block that has rows, or null after the last. */
    @Nullable RowBlock next() throws IOException;

    /**
     * Adds a piece that was read to its end to the job's counts. Of each piece, one reader must.
     */
    void count(Tallies tallies);
  }
}

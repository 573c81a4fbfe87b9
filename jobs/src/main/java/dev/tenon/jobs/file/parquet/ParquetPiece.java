package dev.tenon.jobs.file.parquet;

import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.StoredFile;
import java.io.IOException;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Rows that follow one another in a file: whole row groups, or a part of a very large one.
 *
 * @param footer null if the file has no other piece
 * @param rowsBefore how many rows the file has before them
 */
record ParquetPiece(
    StoredFile file,
    Footer.@Nullable Shared footer,
    int firstGroup,
    long firstRowInGroup,
    long rowsBefore,
    long rowCount)
    implements Piece.Columnar {
  @Override
  public OptionalLong rows() {
    return OptionalLong.of(rowCount);
  }

  @Override
  public Piece.Batches batches(boolean[] wanted) throws IOException {
    return new ParquetBatches(this, footer == null ? Footer.read(file) : footer.read(file), wanted);
  }

  @Override
  public String place(long mark) {
    return file.label() + ", row " + (rowsBefore + mark);
  }
}

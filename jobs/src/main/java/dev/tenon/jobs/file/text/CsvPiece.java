package dev.tenon.jobs.file.text;

import dev.tenon.jobs.file.format.Piece;
import java.io.IOException;
import java.util.List;

/** The records of a CSV file between two offsets. */
record CsvPiece(TextFile text, CsvHead head, List<String> nulls, long start, long end)
    implements Piece.Columnar {
  @Override
  public Piece.Batches batches(boolean[] wanted) throws IOException {
    return new CsvBatches(this, text.lines(start, end), wanted);
  }

  @Override
  public String place(long mark) {
    return text.place(start, mark);
  }
}

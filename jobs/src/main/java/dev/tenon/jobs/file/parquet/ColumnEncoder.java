package dev.tenon.jobs.file.parquet;

import dev.tenon.operators.rows.ColumnVector;
import java.io.IOException;
import java.util.List;

/** Writes one top-level column of one row group. */
interface ColumnEncoder {
  void write(ColumnVector vector, int count) throws IOException;

  /** About how much memory it holds. */
  long bufferedBytes();

  /** A chunk for each of the column's leaves. */
  List<ChunkBuffer> finish() throws IOException;
}

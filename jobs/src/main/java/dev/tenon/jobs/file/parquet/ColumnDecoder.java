package dev.tenon.jobs.file.parquet;

import dev.tenon.operators.rows.ColumnVector;
import java.io.IOException;

/** Reads one top-level column of one row group. Damage shows as any unchecked exception. */
interface ColumnDecoder {
  /** Between one and {@code most} values, with no slot to spare. */
  ColumnVector read(int most) throws IOException;

  /** After {@link #read} has refused a value: how many it had read before that one. */
  int refusedAt();
}

package dev.tenon.operators.batch;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Keyed rows that are read one after another. */
public interface KeyedRows {
  /** The next row, which is valid until the next call, or null at the end and ever after. */
  @Nullable KeyedRow next() throws IOException;
}

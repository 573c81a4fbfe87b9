package dev.tenon.operators.batch.block;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Batches that are read one after another. None is empty. */
public interface KeyedBatches {
  /** The next batch, or null at the end and ever after. */
  @Nullable KeyedBatch next() throws IOException;
}

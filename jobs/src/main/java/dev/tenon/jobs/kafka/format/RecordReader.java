package dev.tenon.jobs.kafka.format;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads the values and keys of one topic in one format. Bad bytes are a {@link UserException}. */
interface RecordReader {
  /** Flink's internal value for each column. */
  @Nullable Object[] value(byte[] bytes) throws IOException;

  /** The values of the key columns, from the format's own object or record. */
  @Nullable Object[] key(byte[] bytes) throws IOException;

  /** Whether a key that {@link #key} reads could also be meant as bare text. */
  default boolean keysResembleText() {
    return false;
  }
}

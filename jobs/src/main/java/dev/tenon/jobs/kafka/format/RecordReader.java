package dev.tenon.jobs.kafka.format;

import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.RowTarget;
import java.io.IOException;

/** Reads the values and keys of one topic in one format. Bad bytes are a {@link UserException}. */
interface RecordReader {
  /** Replaces what a row of the table holds. */
  void value(byte[] bytes, RowTarget row) throws IOException;

  /** Likewise for a row of the key columns, from the format's own object or record. */
  void key(byte[] bytes, RowTarget row) throws IOException;

  /** Whether a key that {@link #key} reads could also be meant as bare text. */
  default boolean keysResembleText() {
    return false;
  }
}

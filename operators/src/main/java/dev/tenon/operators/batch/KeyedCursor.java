package dev.tenon.operators.batch;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Walks sorted batches a row at a time. */
public final class KeyedCursor {
  private final KeyedBatches batches;
  private @Nullable KeyedBatch batch;
  private @Nullable PackedRows packed;
  private int index;
  private boolean startsKey;

  public KeyedCursor(KeyedBatches batches) {
    this.batches = batches;
  }

  /** Moves to the first or next row, and returns whether there is one. */
  public boolean next() throws IOException {
    KeyedBatch before = batch;
    int previous = index++;
    if (before == null || index == before.rowCount()) {
      batch = batches.next();
      packed = null;
      index = 0;
    }
    startsKey =
        batch == null || before == null || batch.key().compare(index, before.key(), previous) != 0;
    return batch != null;
  }

  /** Whether the row's first key differs from that of the row before. True at the end. */
  public boolean startsKey() {
    return startsKey;
  }

  public KeyedBatch batch() {
    return requireNonNull(batch);
  }

  /** The row's number in its batch. */
  public int index() {
    return index;
  }

  /** The row, which is valid until the cursor moves. */
  public BinaryRowData row() {
    packed = packed == null ? new PackedRows(batch().rows()) : packed;
    return packed.row(index);
  }
}

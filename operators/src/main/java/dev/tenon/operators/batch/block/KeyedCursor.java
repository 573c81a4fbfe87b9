package dev.tenon.operators.batch.block;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Walks sorted batches a row at a time. */
public final class KeyedCursor {
  private final KeyedBatches batches;
  private @Nullable KeyedBatch batch;
  private KeyVector key = new KeyVector(new long[0], null);
  private @Nullable PackedRows packed;
  private int index;
  private long head;
  private boolean startsKey;

  public KeyedCursor(KeyedBatches batches) {
    this.batches = batches;
  }

  /** Moves to the first or next row, and returns whether there is one. */
  public boolean next() throws IOException {
    KeyVector before = batch == null ? null : key;
    int previous = index++;
    if (batch == null || index == batch.rowCount()) {
      batch = batches.next();
      key = batch == null ? key : batch.key();
      packed = null;
      index = 0;
    }
    startsKey = batch == null || before == null || key.compare(index, before, previous) != 0;
    head = batch == null ? 0 : key.heads()[index];
    return batch != null;
  }

  /** Compares the first keys of two cursors' rows. */
  public int compareKey(KeyedCursor other) {
    return head != other.head
        ? Long.compare(head, other.head)
        : key.compare(index, other.key, other.index);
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

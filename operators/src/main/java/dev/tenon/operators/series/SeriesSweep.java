package dev.tenon.operators.series;

import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the sides of a {@link TimeSort}. It hands over each key's left rows in order of
 * time, with the key's right rows at hand.
 */
public abstract class SeriesSweep {
  /**
   * The right rows of the current key. Those that cannot match are a last key without left rows.
   */
  protected final SortedSeries rights;

  private final KeyedBatches lefts;
  private final SortedRow.Reader leftReader;

  protected SeriesSweep(TimeSort sort, List<KeyedBatches> sides, TaskMemory memory) {
    this.lefts = sides.get(0);
    this.leftReader = new SortedRow.Reader(sort.left);
    this.rights = new SortedSeries(sides.get(1), new SortedRow.Reader(sort.right), memory);
  }

  /** Comes before a key's first left row, also if it has none. */
  protected abstract void startKey();

  /** Takes a left row. Those that cannot match come last. */
  protected abstract void takeLeft(SortedRow left);

  /** Follows a key's last left row, also if it has none. */
  protected void endKey() {}

  /** Follows the last row of each batch of left rows. */
  protected abstract void endBatch(KeyedBatch batch);

  /** Left rows at their positions, with more columns after their own. */
  protected static KeyedBatch widened(KeyedBatch left, List<ColumnVector> added) {
    List<ColumnVector> vectors = new ArrayList<>(left.rows().vectors());
    vectors.addAll(added);
    return left.withRows(new ColumnBatch(left.rowCount(), vectors));
  }

  public final void run() throws IOException {
    SortedRow firstOfKey = null;
    for (KeyedBatch batch; (batch = lefts.next()) != null; ) {
      for (int index = 0; index < batch.rowCount(); index++) {
        SortedRow left = new SortedRow(leftReader, batch, index);
        if (left.canMatch() && (firstOfKey == null || compareKeys(left, firstOfKey) != 0)) {
          moveTo(left);
          firstOfKey = left;
        }
        takeLeft(left);
      }
      endBatch(batch);
    }
    moveTo(null);
  }

  /** Passes the right's keys up to that of a left row, or all of them. */
  private void moveTo(@Nullable SortedRow left) {
    int order;
    do {
      BlockOutput.checkCancelled();
      endKey();
      SortedRow next = rights.closeKey();
      order = next == null ? 1 : left == null ? -1 : compareKeys(next, left);
      if (next != null && order <= 0) {
        rights.openKey(next);
      }
      startKey();
    } while (order < 0);
  }

  private static int compareKeys(SortedRow one, SortedRow other) {
    return one.batch().key().compare(one.index(), other.batch().key(), other.index());
  }
}

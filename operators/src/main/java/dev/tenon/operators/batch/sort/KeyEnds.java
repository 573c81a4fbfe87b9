package dev.tenon.operators.batch.sort;

import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sweeps that keep one of the rows of each first key, as it is. */
public enum KeyEnds implements Sweep {
  FIRST,
  LAST;

  @Override
  public void run(List<KeyedBatches> inputs, Task task) throws IOException {
    KeyedBatch before = null;
    KeyedBatch batch = inputs.get(0).next();
    while (batch != null) {
      KeyedBatch after = inputs.get(0).next();
      int[] kept = new int[batch.rowCount()];
      int count = 0;
      for (int row = 0; row < kept.length; row++) {
        kept[count] = row;
        count += isEnd(batch, row, this == FIRST ? before : after) ? 1 : 0;
      }
      task.output().add(batch.gather(kept, count));
      before = batch;
      batch = after;
    }
  }

  /** Takes the batch that lies beyond this end of the row's own. */
  private boolean isEnd(KeyedBatch batch, int row, @Nullable KeyedBatch beyond) {
    int neighbour = this == FIRST ? row - 1 : row + 1;
    if (neighbour >= 0 && neighbour < batch.rowCount()) {
      return batch.key().compare(row, batch.key(), neighbour) != 0;
    }
    return beyond == null
        || batch.key().compare(row, beyond.key(), this == FIRST ? beyond.rowCount() - 1 : 0) != 0;
  }
}

package dev.tenon.operators.batch.sort;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes the least rows of some sorted runs, many at a time and in no order, so that sorting each
 * batch merges the runs. It holds one batch of each run, and gives all rows up to the least of
 * their last rows.
 */
final class RunFronts implements KeyedBatches {
  private final List<Front> fronts = new ArrayList<>();

  private static final class Front {
    final KeyedBatches run;
    KeyedBatch batch;
    int from;
    int to;

    Front(KeyedBatches run, KeyedBatch batch) {
      this.run = run;
      this.batch = batch;
    }

    int last() {
      return batch.rowCount() - 1;
    }

    /** Moves on to the rows up to another front's last. */
    void reach(Front bound) {
      from = to;
      for (int high = batch.rowCount(); to < high; ) {
        int middle = (to + high) >>> 1;
        if (batch.compare(middle, bound.batch, bound.last()) <= 0) {
          to = middle + 1;
        } else {
          high = middle;
        }
      }
    }
  }

  RunFronts(List<KeyedBatches> runs) throws IOException {
    for (KeyedBatches run : runs) {
      fronts.add(new Front(run, requireNonNull(run.next())));
    }
  }

  @Override
  public @Nullable KeyedBatch next() throws IOException {
    BlockOutput.checkCancelled();
    if (fronts.isEmpty()) {
      return null;
    }
    Front bound = Collections.min(fronts, (a, b) -> a.batch.compare(a.last(), b.batch, b.last()));
    int count = 0;
    for (Front front : fronts) {
      front.reach(bound);
      count += front.to - front.from;
    }
    KeyedBatch.Builder least = new KeyedBatch.Builder(bound.batch, count);
    for (Iterator<Front> each = fronts.iterator(); each.hasNext(); ) {
      Front front = each.next();
      least.add(front.batch, front.from, front.to);
      if (front.to > front.last()) {
        KeyedBatch next = front.run.next();
        if (next == null) {
          each.remove();
        } else {
          front.batch = next;
          front.to = 0;
        }
      }
    }
    return least.batch();
  }
}

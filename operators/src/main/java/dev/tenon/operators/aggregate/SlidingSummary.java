package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowWriter;
import java.util.function.Supplier;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * The aggregates of a sliding window, whose rows come in order and leave in the same order. A row
 * costs the same however wide the window is, and the result is as if those that left had never
 * come.
 */
public final class SlidingSummary {
  private final Supplier<Sliding[]> empty;
  private Sliding[] accumulators;

  SlidingSummary(Supplier<Sliding[]> empty) {
    this.empty = empty;
    this.accumulators = empty.get();
  }

  /** Takes the next row, by time and then input order. Nothing refers to it afterwards. */
  public void add(BinaryRowData row) {
    for (Sliding accumulator : accumulators) {
      accumulator.add(row);
    }
  }

  /** Drops the oldest row, which the caller has kept. */
  public void removeOldest(BinaryRowData row) {
    for (Sliding accumulator : accumulators) {
      accumulator.remove(row);
    }
  }

  /** Drops all rows. */
  public void clear() {
    accumulators = empty.get();
  }

  /** Sets one field for each aggregate. A sum that its type cannot hold is refused. */
  public void finish(RowWriter result, int firstField) {
    for (int i = 0; i < accumulators.length; i++) {
      accumulators[i].finish(result, firstField + i);
    }
  }
}

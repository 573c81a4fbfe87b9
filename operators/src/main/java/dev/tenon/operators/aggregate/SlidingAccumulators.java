package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.series.Series;
import java.io.IOException;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * The aggregates of a sliding window, whose rows come in order and leave in the same order. A row
 * costs the same however wide the window is, and the result is as if those that left had never
 * come.
 */
public final class SlidingAccumulators {

  private final List<Series<byte[]>> queues;
  private final SlidingAccumulator[] accumulators;

  SlidingAccumulators(SlidingAccumulator[] accumulators, List<Series<byte[]>> queues) {
    this.accumulators = accumulators;
    this.queues = queues;
  }

  /** Takes the next row, by time and then input order. Nothing refers to it afterwards. */
  public void add(BinaryRowData row) {
    for (SlidingAccumulator accumulator : accumulators) {
      accumulator.add(row);
    }
  }

  /** Drops the oldest row, which the caller has kept. */
  public void removeOldest(BinaryRowData row) {
    for (SlidingAccumulator accumulator : accumulators) {
      accumulator.remove(row);
    }
  }

  /** Drops all rows. */
  public void clear() {
    queues.forEach(Series::clear);
    for (SlidingAccumulator accumulator : accumulators) {
      accumulator.clear();
    }
  }

  /** Writes all but the queues, which their owner stores. */
  public void write(DataOutputView target) throws IOException {
    for (SlidingAccumulator accumulator : accumulators) {
      accumulator.write(target);
    }
  }

  /**
   * Becomes the summary that was {@linkplain #write written}. The queues must be that one's by now.
   */
  public void read(DataInputView source) throws IOException {
    for (SlidingAccumulator accumulator : accumulators) {
      accumulator.clear();
      accumulator.merge(source);
    }
  }

  /** Sets one field for each aggregate. A sum that its type cannot hold is refused. */
  public void finish(RowWriter result, int firstField) {
    for (int i = 0; i < accumulators.length; i++) {
      accumulators[i].finish(result, firstField + i);
    }
  }
}

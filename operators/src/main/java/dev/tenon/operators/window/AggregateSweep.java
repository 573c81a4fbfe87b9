package dev.tenon.operators.window;

import dev.tenon.operators.batch.KeyedBatch;
import dev.tenon.operators.batch.KeyedBatches;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.series.PointReader;
import dev.tenon.operators.series.SeriesSweep;
import dev.tenon.operators.series.SortedRow;
import dev.tenon.operators.series.SpillingSeries;
import dev.tenon.operators.series.TimeSort;
import dev.tenon.schemas.UserException;
import java.util.List;
import org.apache.flink.table.data.binary.BinaryRowData;

/** One pass of a batch window with aggregates. A result row has the position of its left row. */
final class AggregateSweep extends SeriesSweep {
  private final String name;
  private final Sweep.Task task;
  private final SlidingWindow window;
  private final SlidingWindow nothing;
  private final PointReader time;
  private long unmatched;

  AggregateSweep(
      String name,
      Aggregation aggregation,
      TimeSort sort,
      List<KeyedBatches> sides,
      Sweep.Task task) {
    super(sort, sides, task.memory());
    this.name = name;
    this.task = task;
    this.window =
        new SlidingWindow(
            aggregation,
            queue ->
                new SpillingSeries<>(
                    task.memory(), bytes -> bytes.length, bytes -> bytes, bytes -> bytes));
    this.nothing = aggregation.onHeap();
    this.time = aggregation.window().sides().left().time();
  }

  @Override
  protected void startKey() {
    window.empty(rights.first());
  }

  @Override
  protected void takeLeft(SortedRow left) {
    SlidingWindow used = nothing;
    if (left.canMatch()) {
      used = window;
      window.moveTo(rights, left.point());
    }
    unmatched += used.start() == used.end() ? 1 : 0;
    BinaryRowData result;
    try {
      result = used.result(left.row());
    } catch (UserException e) {
      throw e.at(name + ", in the window of the left row at " + time.text(left.row()));
    }
    task.output().add(left.batch().positions(), left.index(), result);
  }

  @Override
  protected void endBatch(KeyedBatch batch) {
    task.tallies().add(name, Tally.What.UNMATCHED_LEFT, unmatched);
    unmatched = 0;
  }
}

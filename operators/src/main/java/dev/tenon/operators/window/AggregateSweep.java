package dev.tenon.operators.window;

import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.series.PointReader;
import dev.tenon.operators.series.SeriesSweep;
import dev.tenon.operators.series.SpillingSeries;
import dev.tenon.schemas.UserException;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** One pass of a batch window with aggregates. A result row has the position of its left row. */
final class AggregateSweep extends SeriesSweep {
  private final String name;
  private final BlockOutput output;
  private final SlidingWindow window;
  private final SlidingWindow nothing;
  private final PointReader time;
  private final Tally unmatched;

  AggregateSweep(String name, Aggregation aggregation, Sweep.Task task) {
    super(aggregation.window().sides(), task.workspace());
    this.name = name;
    this.output = task.output();
    this.window =
        new SlidingWindow(
            aggregation,
            queue -> new SpillingSeries<>(task.workspace(), bytes -> bytes, bytes -> bytes));
    this.nothing = aggregation.onHeap();
    this.time = aggregation.window().sides().left().time();
    this.unmatched = Tally.open(task.runtime(), name, Tally.What.UNMATCHED_LEFT);
  }

  @Override
  protected void takeLeft(KeyedRow row, BinaryRowData fields, @Nullable Object point) {
    SlidingWindow used = nothing;
    if (point != null) {
      used = window;
      window.moveTo(rights, point);
    }
    unmatched.add(used.start() == used.end() ? 1 : 0);
    BinaryRowData result;
    try {
      result = used.result(fields);
    } catch (UserException e) {
      throw e.at(name + ", in the window of the left row at " + time.text(fields));
    }
    output.add(row, result);
  }

  @Override
  protected void endKey() {
    window.empty(rights.end());
  }
}

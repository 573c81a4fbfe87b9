package dev.tenon.operators.window;

import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.block.RowCollector;
import dev.tenon.operators.batch.sort.Sweep;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.series.PointReader;
import dev.tenon.operators.series.SeriesSweep;
import dev.tenon.operators.series.SortedRow;
import dev.tenon.operators.series.SpillingSeries;
import dev.tenon.operators.series.TimeSort;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.util.List;

/** One pass of a batch window with aggregates. A result row has the position of its left row. */
final class AggregateSweep extends SeriesSweep {
  private final String name;
  private final Sweep.Task task;
  private final SlidingWindow window;
  private final SlidingWindow nothing;
  private final PointReader time;
  private final RowWriter writer;

  // The results so far of the left batch at hand.
  private final RowCollector results;
  private int from;
  private int to;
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
    TableSchema added = TableSchema.of(name, aggregation.aggregates().columns());
    this.writer = new RowWriter(added);
    this.results = new RowCollector(added);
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
      rights.dropBefore(window.start());
    }
    unmatched += used.start() == used.end() ? 1 : 0;
    writer.start();
    try {
      used.finish(writer, 0);
    } catch (UserException e) {
      throw e.at(name + ", in the window of the left row at " + time.text(left.row()));
    }
    from = results.isEmpty() ? left.index() : from;
    to = left.index() + 1;
    results.add(writer.finish());
    if (results.isFull()) {
      endBatch(left.batch());
    }
  }

  @Override
  protected void endBatch(KeyedBatch batch) {
    task.tallies().add(name, Tally.What.UNMATCHED_LEFT, unmatched);
    unmatched = 0;
    if (!results.isEmpty()) {
      task.output().add(widened(batch.slice(from, to), results.take().vectors()));
    }
  }
}

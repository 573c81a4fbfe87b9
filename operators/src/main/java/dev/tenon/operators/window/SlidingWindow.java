package dev.tenon.operators.window;

import dev.tenon.operators.aggregate.SlidingAccumulators;
import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.series.Series;
import dev.tenon.operators.series.TimedRows;
import java.io.IOException;
import java.util.function.IntFunction;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * The aggregates of a stretch of one key's right rows, which moves along them from one left row to
 * the next. While left rows come in order, each right row enters once and leaves once, however wide
 * the window is.
 */
final class SlidingWindow {
  private final BoundWindow window;
  private final SlidingAccumulators summary;
  private final RowWriter writer;
  private final RowView view;

  /** The summary has the rows from the number {@code start} up to {@code end}. */
  private long start;

  private long end;

  SlidingWindow(Aggregation aggregation, IntFunction<Series<byte[]>> queues) {
    window = aggregation.window();
    summary = aggregation.aggregates().sliding(queues);
    writer = new RowWriter(aggregation.schema());
    view = new RowView(window.right().width());
  }

  long start() {
    return start;
  }

  long end() {
    return end;
  }

  /** Becomes the window of a left row at a point. */
  void moveTo(TimedRows rights, Object point) {
    long newEnd = window.end(rights, point, end);
    long newStart = window.start(rights, point, start);
    if (newStart < start || newEnd < end) {
      empty(newStart);
    }
    dropBefore(rights, newStart);
    while (end < newEnd) {
      summary.add(rights.get(end++).row(view));
    }
  }

  /** Lets go of the rows before a number. */
  void dropBefore(TimedRows rights, long number) {
    if (number >= end) {
      empty(number);
    }
    while (start < number) {
      summary.removeOldest(rights.get(start++).row(view));
    }
  }

  /** Lets go of all rows, and goes to a number. */
  void empty(long number) {
    if (start < end) {
      summary.clear();
    }
    start = number;
    end = number;
  }

  /**
   * A left row with the aggregates, valid until the next call. A sum that is too large is refused.
   */
  BinaryRowData result(BinaryRowData left) {
    writer.start();
    for (int field = 0; field < left.getArity(); field++) {
      writer.copy(field, left, field);
    }
    finish(writer, left.getArity());
    return writer.finish();
  }

  /** Likewise sets one field of a row for each aggregate. */
  void finish(RowWriter result, int firstField) {
    summary.finish(result, firstField);
  }

  void write(DataOutputView target) throws IOException {
    target.writeLong(start);
    target.writeLong(end);
    summary.write(target);
  }

  /** Becomes the window that was written. Its queues must be that one's by now. */
  void read(DataInputView source) throws IOException {
    start = source.readLong();
    end = source.readLong();
    summary.read(source);
  }
}

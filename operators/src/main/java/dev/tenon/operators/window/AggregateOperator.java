package dev.tenon.operators.window;

import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.series.Series;
import dev.tenon.operators.series.TimedRows;
import dev.tenon.operators.timeline.Lookup;
import dev.tenon.operators.timeline.SeriesOperator;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.Shard;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * The window with aggregates of two event-time streams. A left row goes out when time has passed
 * the end of its window. A key's state is the right rows of a window or two, and its {@link
 * SlidingWindow} where the last left row left it.
 */
final class AggregateOperator extends SeriesOperator {
  private static final long serialVersionUID = 1L;

  private final Aggregation aggregation;
  private transient SlidingWindow window;
  private transient SlidingWindow nothing;
  private transient RowView leftRow;
  private transient DataOutputSerializer stored;
  private transient byte[] emptyWindow;

  AggregateOperator(String name, Aggregation aggregation, TimedInput left, TimedInput right) {
    this(name, aggregation, left, right, aggregation.window().stretch());
  }

  private AggregateOperator(
      String name, Aggregation aggregation, TimedInput left, TimedInput right, Stretch stretch) {
    super(
        name,
        left,
        right,
        aggregation.schema(),
        stretch,
        new Waiting(stretch.delay(), stretch.delay()),
        aggregation.aggregates().queueCount());
    this.aggregation = aggregation;
  }

  @Override
  public void open() throws Exception {
    super.open();
    window = new SlidingWindow(aggregation, state::queue);
    nothing = aggregation.onHeap();
    leftRow = new RowView(left.schema().width());
    stored = new DataOutputSerializer(256);
    nothing.write(stored);
    emptyWindow = stored.getCopyOfBuffer();
  }

  @Override
  protected Lookup lookup() {
    return new Lookup() {
      @Override
      public List<Event> deciding(Event row, Series<Event> rights) {
        return aggregation.window().rowsOf(row, rights);
      }

      @Override
      public List<byte[]> results(Event row, Series<Event> rights) {
        SlidingWindow fresh = aggregation.onHeap();
        fresh.moveTo(TimedRows.of(rights), row.time());
        try {
          return List.of(Rows.bytes(fresh.result(row.row(leftRow))));
        } catch (UserException sumTooLarge) {
          return List.of();
        }
      }
    };
  }

  @Override
  protected boolean canMatch(Event row) {
    return !row.isDelete();
  }

  @Override
  protected void takeUnmatchable(Event row) {
    if (isLeft(row)) {
      sendResult(row, nothing);
    }
  }

  @Override
  protected void answer(Event row, Shard shard) throws IOException {
    loadWindow();
    window.moveTo(TimedRows.of(rights()), row.time());
    sendResult(row, window);
    saveWindow();
  }

  private void sendResult(Event row, SlidingWindow rows) {
    unmatched.add(rows.start() == rows.end() ? 1 : 0);
    BinaryRowData result;
    try {
      result = rows.result(row.row(leftRow));
    } catch (UserException e) {
      reject(left, row, e.getMessage());
      return;
    }
    send(result);
  }

  @Override
  protected @Nullable List<Event> deciding(Event row) {
    return window.end() - window.start() > MOST_DECIDING
        ? null
        : rights().between(window.start(), window.end());
  }

  /** A late row may belong among those of the sliding window, which must then start again. */
  @Override
  protected TimestampData add(Event row, Shard shard) throws IOException {
    if (wasAnsweredAt(row.time())) {
      loadWindow();
      window.empty(rights().first());
      saveWindow();
    }
    rights().add(row);
    return row.time();
  }

  @Override
  protected void dropBefore(long number, Shard shard) throws Exception {
    long first = aggregation.window().spec().prevailing() ? number - 1 : number;
    loadWindow();
    window.dropBefore(TimedRows.of(rights()), first);
    saveWindow();
    while (rights().first() < first) {
      rights().removeFirst();
      keepWithinBudget(shard);
    }
  }

  private void loadWindow() throws IOException {
    window.read(new DataInputDeserializer(state.note().length == 0 ? emptyWindow : state.note()));
  }

  private void saveWindow() throws IOException {
    stored.clear();
    window.write(stored);
    state.setNote(stored.getCopyOfBuffer());
  }
}

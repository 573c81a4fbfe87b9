package dev.tenon.operators.live.keyed;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.live.SlicedWork;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Keeps each key's row, and passes on only the changes that alter it. A delete frees the row. */
public final class CurrentRowsOperator extends SignalOperator<Change>
    implements OneInputStreamOperator<KeyedChange, Change> {
  private static final long serialVersionUID = 1L;
  private static final String ROWS = "rows";

  private final LiveStep step;

  private transient KeyedPublication publication;
  private transient SlicedWork publishing;
  private transient ValueState<Change> rows;
  private transient @Nullable Watermark heldWatermark;
  private transient boolean owesLoaded;

  public CurrentRowsOperator(LiveStep step) {
    this.step = step;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    rows =
        context
            .getKeyedStateStore()
            .getState(new ValueStateDescriptor<>(ROWS, new Change.Serializer()));
    publication =
        new KeyedPublication(
            step,
            context,
            getKeyedStateBackend(),
            getRuntimeContext().getTaskInfo().getMaxNumberOfParallelSubtasks(),
            ROWS,
            this::sendAgain);
    if (!publication.isLive()) {
      publication.beginWithoutRows();
    }
  }

  @Override
  public void open() {
    publishing = new SlicedWork(getProcessingTimeService(), this::publishMore);
    if (publication.isOwing()) {
      publishing.startSoon();
    }
  }

  @Override
  public void processElement(StreamRecord<KeyedChange> element) throws Exception {
    publication.beforeChange(element.getValue().key());
    Change change = element.getValue().change();
    Change current = rows.value();
    if (change.kind() == Change.Kind.DELETE) {
      if (current != null) {
        rows.clear();
        send(change, 0);
      }
    } else if (current == null || !Arrays.equals(current.row(), change.row())) {
      rows.update(change);
      send(change, 0);
    }
  }

  /** The history must not fall behind the time that follows it. */
  @Override
  public void processWatermark(Watermark mark) throws Exception {
    heldWatermark = mark;
    publishing.start();
  }

  @Override
  protected void onLoaded(int input) throws Exception {
    owesLoaded = true;
    publishing.start();
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    publication.snapshot();
  }

  @Override
  public void close() throws Exception {
    super.close();
    if (publication != null) {
      publication.close();
    }
  }

  private SlicedWork.Rest publishMore() throws Exception {
    SlicedWork.Rest rest = publication.sendMore();
    if (rest == SlicedWork.Rest.NONE && heldWatermark != null) {
      super.processWatermark(heldWatermark);
      heldWatermark = null;
    }
    if (rest == SlicedWork.Rest.NONE && owesLoaded) {
      owesLoaded = false;
      send(Change.LOADED, 0);
    }
    return rest;
  }

  private void sendAgain(EncodedKey key, int history) throws IOException {
    Change row = rows.value();
    if (row != null) {
      send(row, history);
    }
  }

  private void send(Change change, int history) {
    output.collect(
        new StreamRecord<>(
            new Change(change.kind(), change.row(), change.partition(), change.offset(), history)));
  }
}

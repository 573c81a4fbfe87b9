package dev.tenon.operators.view;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import java.util.Arrays;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Keeps each key's row, and passes on only the changes that alter it. A delete frees the row. */
final class CurrentRowsOperator extends AbstractStreamOperator<Change>
    implements OneInputStreamOperator<KeyedChange, Change> {
  private static final long serialVersionUID = 1L;

  private final LiveStep step;
  private final ValueStateDescriptor<Change> descriptor =
      new ValueStateDescriptor<>("rows", new Change.Serializer());
  private transient Publication publication;
  private transient ValueState<Change> rows;

  CurrentRowsOperator(LiveStep step) {
    this.step = step;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    rows = context.getKeyedStateStore().getState(descriptor);
    publication = new Publication(step, context);
    if (!publication.isLive()) {
      publication.complete();
    }
  }

  @Override
  public void processElement(StreamRecord<KeyedChange> element) throws Exception {
    if (publication.owesHistory()) {
      sendHistory();
      setCurrentKey(element.getValue().key());
    }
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
    sendHistory();
    super.processWatermark(mark);
  }

  @Override
  public void processRecordAttributes(RecordAttributes loaded) throws Exception {
    sendHistory();
    send(Change.LOADED, 0);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    sendHistory();
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    publication.snapshot();
  }

  private void sendHistory() throws Exception {
    if (publication.owesHistory()) {
      getKeyedStateBackend()
          .applyToAllKeys(
              VoidNamespace.INSTANCE,
              VoidNamespaceSerializer.INSTANCE,
              descriptor,
              (key, row) -> send(row.value(), step.resend()));
      publication.complete();
    }
  }

  private void send(Change change, int history) {
    output.collect(
        new StreamRecord<>(
            new Change(change.kind(), change.row(), change.partition(), change.offset(), history)));
  }
}

package dev.tenon.operators.bridge;

import dev.tenon.operators.flink.CheckpointDemand;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Sends a query's changed rows only at a checkpoint's barrier. Flink SQL takes a row back and adds
 * its new version in two steps, so a total of 15 passes through 5 when only a price ticks. An
 * aligned barrier never comes between the two, so at one the rows are those of the inputs so far.
 *
 * <p>State is each key's rows, of which the newest counts; there are several only during a change,
 * or if the key is not unique. A timer marks a key that has changed. Nothing goes out before the
 * first watermark, which says that the inputs are loaded.
 */
public final class SettledRows extends AbstractStreamOperator<Change>
    implements OneInputStreamOperator<Change, Change>, Triggerable<EncodedKey, VoidNamespace> {
  private static final long serialVersionUID = 1L;
  private static final long NEXT_BARRIER = 0;

  private transient ListState<byte[]> rows;
  private transient ValueState<byte[]> lastRetracted;
  private transient InternalTimerService<VoidNamespace> changed;
  private boolean loaded;
  private boolean sentLoaded;

  /** Takes puts and deletes of whole rows, from any subtask. */
  public static LiveTable of(LiveStep step, LiveTable table) {
    TableSchema schema = table.schema();
    KeyEncoder keys = KeyEncoder.of(schema, schema.keyPositions());
    int width = schema.width();
    DataStream<Change> settled =
        table
            .changes()
            .keyBy(
                change -> EncodedKey.of(keys, Rows.wrap(change.row(), width), new KeyBuffer()),
                EncodedKey.TYPE)
            .transform(step.name() + ": settle", Change.TYPE, new SettledRows())
            .uid(step.uid("settle"));
    return new LiveTable(table.name(), schema, settled);
  }

  @Override
  public void open() {
    rows =
        getRuntimeContext()
            .getListState(new ListStateDescriptor<>("rows", BytePrimitiveArraySerializer.INSTANCE));
    lastRetracted =
        getRuntimeContext()
            .getState(
                new ValueStateDescriptor<>("retracted", BytePrimitiveArraySerializer.INSTANCE));
    changed = getInternalTimerService("changed", VoidNamespaceSerializer.INSTANCE, this);
  }

  @Override
  public void processElement(StreamRecord<Change> record) throws Exception {
    byte[] row = record.getValue().row();
    if (record.getValue().kind() == Change.Kind.PUT) {
      rows.add(row);
    } else {
      retract(row);
    }
    changed.registerEventTimeTimer(VoidNamespace.INSTANCE, NEXT_BARRIER);
    askForBarrier();
  }

  private void askForBarrier() {
    CheckpointDemand.awaited(getRuntimeContext().getJobInfo().getJobId());
  }

  /** A row with the clock's time in it comes back changed, and then stands for the oldest. */
  private void retract(byte[] row) throws Exception {
    List<byte[]> all = current();
    int at = all.size() - 1;
    while (at > 0 && !Arrays.equals(all.get(at), row)) {
      at--;
    }
    if (at >= 0) {
      all.remove(at);
      rows.update(all);
    }
    if (all.isEmpty()) {
      lastRetracted.update(row);
    }
  }

  private List<byte[]> current() throws Exception {
    List<byte[]> all = new ArrayList<>();
    rows.get().forEach(all::add);
    return all;
  }

  @Override
  public void processWatermark(Watermark mark) {
    if (!loaded) {
      loaded = true;
      askForBarrier();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    if (loaded) {
      getTimeServiceManager().orElseThrow().advanceWatermark(new Watermark(NEXT_BARRIER));
      if (!sentLoaded) {
        sentLoaded = true;
        output.collect(new StreamRecord<>(Change.LOADED));
      }
    }
  }

  @Override
  public void onEventTime(InternalTimer<EncodedKey, VoidNamespace> timer) throws Exception {
    List<byte[]> all = current();
    output.collect(
        new StreamRecord<>(
            all.isEmpty()
                ? Change.delete(lastRetracted.value())
                : Change.put(all.get(all.size() - 1))));
    lastRetracted.clear();
  }

  @Override
  public void onProcessingTime(InternalTimer<EncodedKey, VoidNamespace> timer) {}
}

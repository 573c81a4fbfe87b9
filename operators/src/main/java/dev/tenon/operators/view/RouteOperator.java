package dev.tenon.operators.view;

import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.rows.StateSerializer;
import dev.tenon.schemas.layout.JoinSide;
import java.io.IOException;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * The first stage, keyed by an input's own key. It keeps each row's join key, so that a delete
 * reaches the Match that has the row, and a change of join key reaches both the old and the new
 * one.
 *
 * <p>Order 1 goes from A to B: "gone" goes to A and the row to B, both under one move id. If order
 * 1 is deleted at A and then put at B, the delete may still be on its way, so that is a move too. A
 * deleted row's join key is therefore kept until a checkpoint has drained the delete; timers, set
 * to checkpoint ids, then free it.
 */
final class RouteOperator extends SignalOperator<RowUpdate>
    implements OneInputStreamOperator<RowUpdate, RowUpdate>,
        BoundedOneInput,
        Triggerable<EncodedKey, VoidNamespace> {
  private static final long serialVersionUID = 1L;
  private static final int MOVE_COUNTER_BITS = 47;

  private final JoinSide side;
  private transient ValueState<Address> addresses;
  private transient InternalTimerService<VoidNamespace> timers;
  private transient long lastBarrier;
  private transient long lastMove;

  /**
   * Where a row is, or last was.
   *
   * @param deletedAfter the last checkpoint before its delete, or {@link #PRESENT}
   */
  record Address(EncodedKey joinKey, long deletedAfter) {
    static final long PRESENT = Long.MAX_VALUE;

    /** Writes an address's fields in order. */
    public static final class Serializer extends StateSerializer<Address> {
      private static final long serialVersionUID = 1L;

      public Serializer() {
        super("view-address", 1);
      }

      @Override
      public void serialize(Address address, DataOutputView target) throws IOException {
        EncodedKey.Serializer.write(address.joinKey, target);
        target.writeLong(address.deletedAfter);
      }

      @Override
      public Address deserialize(DataInputView source) throws IOException {
        return new Address(EncodedKey.Serializer.read(source), source.readLong());
      }
    }
  }

  RouteOperator(JoinSide side) {
    this.side = side;
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    addresses =
        context
            .getKeyedStateStore()
            .getState(new ValueStateDescriptor<>("addresses", new Address.Serializer()));
    lastBarrier = context.getRestoredCheckpointId().orElse(0);
  }

  @Override
  public void open() {
    timers = getInternalTimerService("deleted", VoidNamespaceSerializer.INSTANCE, this);
    long subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    lastMove = (2 * subtask + side.ordinal()) << MOVE_COUNTER_BITS;
  }

  @Override
  public void processElement(StreamRecord<RowUpdate> element) throws IOException {
    RowUpdate update = element.getValue();
    Address old = addresses.value();
    boolean wasPresent = old != null && old.deletedAfter == Address.PRESENT;
    if (update.row() == null) {
      if (old != null && wasPresent) {
        leave(old, update, RowUpdate.STAYS);
        addresses.update(new Address(old.joinKey, lastBarrier));
        timers.registerEventTimeTimer(VoidNamespace.INSTANCE, lastBarrier);
      }
      return;
    }
    boolean moves = old != null && !old.joinKey.equals(update.joinKey());
    if (moves || !wasPresent) {
      addresses.update(new Address(update.joinKey(), Address.PRESENT));
    }
    if (old != null && moves) {
      leave(old, update, ++lastMove);
      update = new RowUpdate(update.joinKey(), update.rowKey(), update.row(), lastMove);
    }
    output.collect(new StreamRecord<>(update));
  }

  private void leave(Address old, RowUpdate update, long move) {
    output.collect(new StreamRecord<>(new RowUpdate(old.joinKey, update.rowKey(), null, move)));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    lastBarrier = checkpointId;
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    getTimeServiceManager().orElseThrow().advanceWatermark(new Watermark(checkpointId - 1));
  }

  @Override
  public void onEventTime(InternalTimer<EncodedKey, VoidNamespace> timer) throws IOException {
    Address address = addresses.value();
    if (address != null && address.deletedAfter <= timer.getTimestamp()) {
      addresses.clear();
    }
  }

  @Override
  public void onProcessingTime(InternalTimer<EncodedKey, VoidNamespace> timer) {}

  /** The last watermark of an input that ends must not free addresses early. */
  @Override
  public void processWatermark(Watermark mark) {}

  @Override
  protected void onLoaded(int input) {
    signalLoaded();
  }

  @Override
  public void endInput() {
    signalLoaded();
  }
}

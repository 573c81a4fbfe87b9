package dev.tenon.operators.timeline;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.ProcessingTimer;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.live.StrictWatermark;
import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.EventBuffer;
import dev.tenon.operators.timeline.store.Sharding;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.Arrays;
import java.util.OptionalLong;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Reads each row's time and key once, and packs the rows into one block for each shard. It keeps no
 * state: blocks go out when they are full, after a short wait, and ahead of every watermark, change
 * of idleness and checkpoint barrier.
 */
final class EventPacker extends SignalOperator<EventBlock>
    implements OneInputStreamOperator<Change, EventBlock> {
  private static final long serialVersionUID = 1L;

  /** Small enough that the blocks of all shards stay in the processor's cache while they fill. */
  private static final int FULL_BYTES = 6 << 10;

  private static final long LONGEST_WAIT_MILLIS = 50;

  private final LiveStep step;
  private final TimedInput input;
  private transient EventBuffer[] blocks;
  private transient KeyBuffer key;
  private transient RowView view;
  private transient ProcessingTimer alarm;
  private transient boolean history;

  EventPacker(LiveStep step, TimedInput input) {
    this.step = step;
    this.input = input;
  }

  @Override
  public void open() {
    blocks = new EventBuffer[Sharding.SHARDS];
    Arrays.setAll(blocks, shard -> new EventBuffer());
    key = new KeyBuffer();
    alarm = new ProcessingTimer(getProcessingTimeService(), this::sendAll);
    view = new RowView(input.schema().width());
  }

  @Override
  public void processElement(StreamRecord<Change> element) {
    Change change = element.getValue();
    if (change.kind() == Change.Kind.LOADED) {
      sendAll();
      signalLoaded();
      return;
    }
    if (!step.takes(change)) {
      return;
    }
    if (history != (change.history() != 0)) {
      sendAll();
      history = !history;
    }
    BinaryRowData row = view.of(change.row());
    TimestampData time;
    int flags = change.kind() == Change.Kind.DELETE ? Event.DELETE : 0;
    key.clear();
    try {
      time = (TimestampData) input.time().read(row);
      flags |= input.key().encode(row, key) ? 0 : Event.NULL_KEY;
    } catch (UserException e) {
      output.collect(
          Reject.TAG,
          new StreamRecord<>(
              input.reject(e.getMessage(), row, change.partition(), change.offset())));
      return;
    }
    int shard = Sharding.shardOf(key);
    blocks[shard].add(
        time == null ? Event.NO_TIME : time.getMillisecond(),
        Event.rank(
            time == null ? 0 : time.getNanoOfMillisecond(),
            input.kind(),
            change.partition(),
            flags),
        change.offset(),
        key.array(),
        key.length(),
        change.row());
    if (blocks[shard].size() >= FULL_BYTES) {
      send(shard);
    } else {
      alarm.setIn(LONGEST_WAIT_MILLIS);
    }
  }

  @Override
  public void processWatermark(Watermark mark) {
    sendAll();
    output.emitWatermark(new Watermark(input.placed(mark.getTimestamp())));
  }

  @Override
  public void processWatermark(WatermarkEvent event) {
    OptionalLong strict = StrictWatermark.of(event);
    sendAll();
    output.emitWatermark(
        strict.isPresent() ? StrictWatermark.event(input.placed(strict.getAsLong())) : event);
  }

  @Override
  protected void onIdleness(int unused, boolean idle) {
    sendAll();
    sendIdleness(idle);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    sendAll();
  }

  @Override
  public void finish() {
    sendAll();
  }

  private void sendAll() {
    for (int shard = 0; shard < blocks.length; shard++) {
      if (blocks[shard].size() > 0) {
        send(shard);
      }
    }
  }

  private void send(int shard) {
    output.collect(new StreamRecord<>(new EventBlock(shard, blocks[shard].take(), history)));
  }
}

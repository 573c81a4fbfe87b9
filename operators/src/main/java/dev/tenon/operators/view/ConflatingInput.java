package dev.tenon.operators.view;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.ProcessingTimer;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.live.keyed.KeyingInput;
import dev.tenon.operators.memory.HeapBudget;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The inlet of a conflated view. It holds updates for a moment and passes on each row's newest, so
 * a burst of ticks of one price crosses the network once. All that it holds goes out ahead of a
 * barrier and of {@link Change#LOADED}.
 *
 * <p>It is not an operator of its own, since Flink cannot restore a task that had ended, such as a
 * file's, once conflation has added an operator to it.
 */
final class ConflatingInput extends KeyingInput<RowUpdate> {
  private static final long serialVersionUID = 1L;
  private static final long LONGEST_WAIT_MILLIS = 10;
  private static final long MOST_BYTES = Math.min(4 << 20, HeapBudget.part(1024));

  private final long waitMillis;
  private transient Map<EncodedKey, RowUpdate> newest;
  private transient long bytes;
  private transient ProcessingTimer alarm;

  /** Adds at most a tenth of the interval to a change's delay. */
  ConflatingInput(LiveStep step, String table, UpdateKeying keying) {
    super(step, table, keying.sides().table(keying.side()), keying, Time.DROPPED);
    waitMillis = Math.min(keying.sides().spec().conflation().toMillis() / 10, LONGEST_WAIT_MILLIS);
  }

  @Override
  public void open() {
    super.open();
    newest = new LinkedHashMap<>();
    alarm = new ProcessingTimer(getProcessingTimeService(), this::sendAll);
  }

  @Override
  protected void send(RowUpdate update) {
    RowUpdate replaced = newest.put(update.rowKey(), update);
    bytes += update.memory() - (replaced == null ? 0 : replaced.memory());
    if (bytes > MOST_BYTES) {
      sendAll();
    } else {
      alarm.setIn(waitMillis);
    }
  }

  @Override
  protected void loaded() {
    sendAll();
    super.loaded();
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
    newest.values().forEach(super::send);
    newest.clear();
    bytes = 0;
  }
}

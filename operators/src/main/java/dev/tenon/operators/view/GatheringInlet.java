package dev.tenon.operators.view;

import dev.tenon.operators.live.Alarm;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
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
final class GatheringInlet extends Inlet<Update> {
  private static final long serialVersionUID = 1L;
  private static final long LONGEST_WAIT_MILLIS = 10;

  private final long waitMillis;
  private transient Map<Key, Update> newest;
  private transient long bytes;
  private transient Alarm alarm;

  /** Adds at most a tenth of the interval to a change's delay. */
  GatheringInlet(LiveStep step, String table, UpdateKeying keying) {
    super(step, table, keying.sides().table(keying.side()), keying, Time.DROPPED);
    waitMillis = Math.min(keying.sides().spec().conflation().toMillis() / 10, LONGEST_WAIT_MILLIS);
  }

  @Override
  public void open() {
    super.open();
    newest = new LinkedHashMap<>();
    alarm = new Alarm(getProcessingTimeService(), this::sendAll);
  }

  @Override
  void send(Update update) {
    Update replaced = newest.put(update.rowKey(), update);
    bytes += update.memory() - (replaced == null ? 0 : replaced.memory());
    if (bytes > WriteBackCache.BUDGET / 8) {
      sendAll();
    } else {
      alarm.setIn(waitMillis);
    }
  }

  @Override
  void loaded() {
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

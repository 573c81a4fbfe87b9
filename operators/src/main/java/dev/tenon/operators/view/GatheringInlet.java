package dev.tenon.operators.view;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ScheduledFuture;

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
  private static final int ENTRY_OVERHEAD = 256;

  private final long waitMillis;
  private transient Map<Key, Update> newest;
  private transient long bytes;
  private transient boolean timerSet;

  /** Adds at most a tenth of the interval to a change's delay. */
  GatheringInlet(LiveStep step, String table, UpdateKeying keying) {
    super(step, table, keying.sides().table(keying.side()), keying, Time.DROPPED);
    waitMillis = Math.min(keying.sides().spec().conflation().toMillis() / 10, LONGEST_WAIT_MILLIS);
  }

  @Override
  public void open() {
    super.open();
    newest = new LinkedHashMap<>();
  }

  @Override
  void send(Update update) {
    Update replaced = newest.put(update.rowKey(), update);
    bytes += size(update) - (replaced == null ? 0 : size(replaced));
    if (bytes > WriteBackCache.BUDGET / 8) {
      sendAll();
    } else if (!timerSet) {
      timerSet = true;
      long due = getProcessingTimeService().getCurrentProcessingTime() + waitMillis;
      ScheduledFuture<?> unused =
          getProcessingTimeService()
              .registerTimer(
                  due,
                  time -> {
                    timerSet = false;
                    sendAll();
                  });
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

  private static long size(Update update) {
    return ENTRY_OVERHEAD + (update.row() == null ? 0L : update.row().length);
  }
}

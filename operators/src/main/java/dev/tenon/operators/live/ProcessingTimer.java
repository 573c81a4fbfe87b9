package dev.tenon.operators.live;

import java.util.concurrent.ScheduledFuture;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.function.RunnableWithException;

/** A wall-clock timer of an operator that is set at most once at a time. */
public final class ProcessingTimer {
  private final ProcessingTimeService clock;
  private final RunnableWithException action;
  private boolean set;

  /** The action runs in the operator's turn, and may set the alarm again. */
  public ProcessingTimer(ProcessingTimeService clock, RunnableWithException action) {
    this.clock = clock;
    this.action = action;
  }

  /** Does nothing if it is set already. */
  public void setIn(long millis) {
    if (!set) {
      setAt(clock.getCurrentProcessingTime() + millis);
    }
  }

  /** Does nothing if it is set already. */
  public void setAt(long time) {
    if (!set) {
      set = true;
      ScheduledFuture<?> unused =
          clock.registerTimer(
              time,
              now -> {
                set = false;
                action.run();
              });
    }
  }

  public boolean isSet() {
    return set;
  }
}

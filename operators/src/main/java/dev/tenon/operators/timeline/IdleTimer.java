package dev.tenon.operators.timeline;

import java.time.Duration;
import java.util.concurrent.ScheduledFuture;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.function.RunnableWithException;
import org.jspecify.annotations.Nullable;

/** A wall-clock timer for what follows if the inputs stay silent. Setting it again replaces it. */
final class IdleTimer {
  private final ProcessingTimeService clock;
  private @Nullable ScheduledFuture<?> timer;
  private long cancelled;

  IdleTimer(ProcessingTimeService clock) {
    this.clock = clock;
  }

  void set(Duration delay, RunnableWithException action) {
    cancel();
    long expected = cancelled;
    timer =
        clock.registerTimer(
            clock.getCurrentProcessingTime() + delay.toMillis(),
            now -> {
              // Cancelling does not stop a timer that is already in the mailbox.
              if (cancelled == expected) {
                action.run();
              }
            });
  }

  void cancel() {
    cancelled++;
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }
}

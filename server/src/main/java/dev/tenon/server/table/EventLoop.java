package dev.tenon.server.table;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that touches the tables and the viewers, so that neither needs a lock. No task
 * blocks, and long work is cut into tasks of a few milliseconds that take their turns.
 */
public final class EventLoop implements Executor, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EventLoop.class);

  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1, task -> new Thread(task, "tenon-serve-loop"), new ThreadPoolExecutor.DiscardPolicy());

  @Override
  public void execute(Runnable task) {
    thread.execute(() -> run(task));
  }

  public void every(Duration pause, Runnable task) {
    Future<?> unused =
        thread.scheduleWithFixedDelay(
            () -> run(task), pause.toNanos(), pause.toNanos(), TimeUnit.NANOSECONDS);
  }

  private static void run(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      // The executor would keep it in a future that nobody reads.
      LOG.error("the view server failed at a task", e);
    }
  }

  /** The tasks that are already waiting still run. */
  @Override
  public void close() {
    thread.shutdown();
  }
}

package dev.tenon.jobs.recovery;

import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Renews a job's {@link Lease} on a thread of its own, which back-pressure does not hold up. */
final class LeaseKeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LeaseKeeper.class);

  private final Path file;
  private final Lease lease;
  private final Runnable askForCheck;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("lease"));
  private volatile boolean displaced;
  private boolean closed;

  /**
   * Takes the lease, unless a later run has it.
   *
   * @param askForCheck sees to it that the job calls {@link #check} soon
   */
  LeaseKeeper(Path file, Lease lease, Runnable askForCheck) throws IOException {
    this.askForCheck = askForCheck;
    this.file = file;
    this.lease = lease;
    write(System.currentTimeMillis());
    check();
    long millis = Lease.RENEWAL.toMillis();
    ScheduledFuture<?> unused =
        timer.scheduleWithFixedDelay(this::renew, millis, millis, TimeUnit.MILLISECONDS);
  }

  /** Ends the job for good if a later run has taken its place. */
  void check() {
    if (displaced) {
      throw new SuppressRestartsException(
          new UserException(
              "a later run has taken over the state in " + file.getParent().getPath()));
    }
  }

  private void renew() {
    try {
      write(System.currentTimeMillis());
      if (displaced) {
        askForCheck.run();
      }
    } catch (IOException e) {
      LOG.warn("cannot renew {}: {}", file, e.toString());
    }
  }

  private synchronized void write(long time) throws IOException {
    displaced = displaced || Lease.read(file).filter(held -> held.displaces(lease)).isPresent();
    if (!displaced && !closed) {
      lease.renewedAt(time).write(file);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    timer.shutdown();
    write(0);
    closed = true;
  }
}

package dev.tenon.jobs.live;

import dev.tenon.jobs.recovery.StateDirectory;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A live job that has been submitted. Closing it stops it cleanly and frees its state directory.
 */
public final class LiveJob implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LiveJob.class);

  private final JobClient client;
  private final StateDirectory directory;
  private final Path run;
  private @Nullable CompletableFuture<JobExecutionResult> result;
  private volatile boolean cancelled;

  LiveJob(JobClient client, StateDirectory directory, Path run) {
    this.client = client;
    this.directory = directory;
    this.run = run;
  }

  public JobClient client() {
    return client;
  }

  /**
   * Completes when the job has ended, and exceptionally if it failed or was cancelled. A job that
   * was submitted through REST cannot be asked.
   */
  public synchronized CompletableFuture<JobExecutionResult> result() {
    if (result == null) {
      result = client.getJobExecutionResult();
    }
    return result;
  }

  /**
   * Asks the job to commit what it has and end with a savepoint. One that cannot, since it is
   * starting or restarting, is cancelled.
   */
  public void stop() {
    if (!result().isDone()) {
      client
          .stopWithSavepoint(false, run.toString(), SavepointFormatType.NATIVE)
          .exceptionally(
              failure -> {
                LOG.info("No savepoint was taken", failure);
                cancel();
                return "";
              });
    }
  }

  /** Ends the job at once. The next run resumes from its last checkpoint. */
  public void cancel() {
    cancelled = true;
    if (!result().isDone()) {
      client.cancel().exceptionally(endedAlready -> null);
    }
  }

  /** Whether the job was cancelled from here, so that its exceptional result is no failure. */
  boolean wasCancelled() {
    return cancelled;
  }

  /** Frees the state directory and leaves the job to its cluster. */
  void detach() throws IOException {
    directory.close();
  }

  @Override
  public void close() throws IOException {
    try (directory) {
      CompletableFuture<Boolean> clean = result().handle((done, failure) -> failure == null);
      stop();
      if (clean.join()) {
        directory.keepOnlySavepointOf(run);
      }
    }
  }
}

package dev.tenon.jobs.live;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.RunOptions;
import dev.tenon.jobs.run.Terminal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.configuration.DeploymentOptions;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;

/** Runs a pipeline that does not end, from its last checkpoint if it has one. */
public final class LiveRun {
  private static final List<String> STOP_SIGNALS = List.of("INT", "TERM");

  /**
   * What to start from.
   *
   * @param fresh whether to drop the stored state
   * @param resetOutputs whether an output that has records but no state may be emptied
   * @param fromSavepoint an absolute path or URI to restore in place of the last checkpoint
   */
  public record Start(boolean fresh, boolean resetOutputs, @Nullable String fromSavepoint) {
    public static final Start RESUME = new Start(false, false, null);
  }

  private LiveRun() {}

  /** Submits the job and returns at once. */
  public static LiveJob start(Pipeline pipeline, RunOptions options, Start start, Terminal terminal)
      throws Exception {
    return start(pipeline, new LiveOptions(pipeline, options, terminal), start, terminal);
  }

  private static LiveJob start(
      Pipeline pipeline, LiveOptions options, Start start, Terminal terminal) throws Exception {

    StateDirectory directory = StateDirectory.open(options.stateDirectory());
    try {
      Staging staging = Staging.run(pipeline, options.stateDirectory(), terminal);
      LiveJob job =
          new Launch(pipeline, staging.tables(), options, start, directory, terminal).submit();
      staging.deleteOthers();
      return job;
    } catch (Exception e) {
      directory.close();
      throw e;
    }
  }

  /**
   * Runs the job until it fails or this process is told to stop. Under {@code flink run} and in
   * application mode, stopping it is left to the cluster.
   */
  public static void run(Pipeline pipeline, RunOptions options, Start start, Terminal terminal)
      throws Exception {
    LiveOptions flink = new LiveOptions(pipeline, options, terminal);
    LiveJob job = start(pipeline, flink, start, terminal);
    if (!Cluster.isSubmitted()) {
      supervise(job, new StatusLine(pipeline, terminal), terminal);
      return;
    }
    job.detach();
    if (flink.env().getConfiguration().get(DeploymentOptions.ATTACHED)) {
      job.result().get();
    }
  }

  /** Signals are handled directly: in a shutdown hook, Flink's own hooks would delete the state. */
  private static void supervise(LiveJob job, StatusLine status, Terminal terminal)
      throws Exception {
    AtomicBoolean asked = new AtomicBoolean();
    Runnable stop =
        () -> {
          if (asked.getAndSet(true)) {
            job.cancel();
          } else {
            job.stop();
          }
        };
    Map<String, Object> handlers = new HashMap<>();
    STOP_SIGNALS.forEach(signal -> handlers.put(signal, Signals.register(signal, stop)));
    try (job) {
      status.follow(job);
      if (job.wasCancelled() && job.result().isCompletedExceptionally()) {
        terminal.say("stopped without a savepoint; the next run resumes from the last checkpoint");
      } else {
        status.summarise(job.result().get().getAllAccumulatorResults());
      }
    } finally {
      handlers.forEach(Signals::unregister);
    }
  }
}

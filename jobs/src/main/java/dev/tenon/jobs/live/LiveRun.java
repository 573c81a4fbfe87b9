package dev.tenon.jobs.live;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.recovery.RestartPlan;
import dev.tenon.jobs.recovery.RestorePoint;
import dev.tenon.jobs.recovery.StartOptions;
import dev.tenon.jobs.recovery.StateDirectory;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.RunOptions;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FileUtils;
import org.jline.utils.Signals;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a pipeline that does not end, from its last checkpoint if it has one. */
public final class LiveRun {
  private static final Logger LOG = LoggerFactory.getLogger(LiveRun.class);
  private static final List<String> STOP_SIGNALS = List.of("INT", "TERM");

  private LiveRun() {}

  /** Submits the job and returns at once. */
  public static LiveJob start(
      Pipeline pipeline, RunOptions options, StartOptions start, Terminal terminal)
      throws Exception {
    return start(pipeline, new LiveOptions(pipeline, options, terminal), start, terminal);
  }

  private static LiveJob start(
      Pipeline pipeline, LiveOptions options, StartOptions start, Terminal terminal)
      throws Exception {

    StateDirectory directory = StateDirectory.open(options.stateDirectory());
    try (TopicAdmin topics = new KafkaClients(pipeline.live()).connect()) {
      directory.requireAbandoned();
      RestorePoint origin = options.restorePoint(start, directory, false);
      BoundedTableStaging staging =
          BoundedTableStaging.run(pipeline, options, directory.tables(), terminal);
      LiveJob job =
          new Launch(pipeline, options, directory, origin, staging, topics, terminal).submit();
      if (!Cluster.isSubmitted()) {
        // An embedded cluster ends with its job, and cannot be asked later.
        CompletableFuture<JobExecutionResult> unused = job.result();
      }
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
  public static void run(
      Pipeline pipeline, RunOptions options, StartOptions start, Terminal terminal)
      throws Exception {
    LiveOptions flink = new LiveOptions(pipeline, options, terminal);
    LiveJob job;
    try {
      job = start(pipeline, flink, start, terminal);
    } catch (Exception e) {
      if (!flink.isRunAgainOnFailover()) {
        throw e;
      }
      // Throwing would end a recovered job too. Without one, Flink fails the application itself.
      LOG.info("The job was not submitted", e);
      terminal.say(
          "error: "
              + ExceptionUtils.findSerializedThrowable(
                      e, UserException.class, LiveRun.class.getClassLoader())
                  .map(UserException::getMessage)
                  .orElseGet(e::toString));
      terminal.say("  no job is submitted; one that the cluster has recovered goes on");
      return;
    }
    if (!Cluster.isSubmitted()) {
      supervise(job, new StatusLine(pipeline, terminal), terminal);
      return;
    }
    job.detach();
    if (flink.isRunAgainOnFailover()) {
      terminal.say("  if the cluster has recovered a job, that goes on in its place");
    }
    if (flink.env().getConfiguration().get(DeploymentOptions.ATTACHED)) {
      job.result().get();
    }
  }

  /** What a start would do with the stored state, which may be in use; nothing if there is none. */
  public static List<String> explain(Pipeline pipeline, Terminal terminal) throws Exception {
    LiveOptions options = new LiveOptions(pipeline, RunOptions.DEFAULT, terminal);
    java.nio.file.Path scratch = Files.createTempDirectory("tenon-explain");
    try {
      StateDirectory directory = StateDirectory.at(options.stateDirectory());
      if (!directory.hasState()) {
        return List.of();
      }
      try (TopicAdmin topics = new KafkaClients(pipeline.live()).connect()) {
        BoundedTableStaging staging =
            BoundedTableStaging.run(pipeline, options, new Path(scratch.toUri()), terminal);
        RestorePoint origin =
            options.restorePoint(StartOptions.RESUME, directory, directory.seemsInUse());
        return describe(
            new Launch(pipeline, options, directory, origin, staging, topics, terminal));
      }
    } catch (UserException | IOException e) {
      terminal.warn("cannot say what a restart would do: " + e.getMessage());
      return List.of();
    } finally {
      FileUtils.deleteDirectory(scratch.toFile());
    }
  }

  private static List<String> describe(Launch launch) throws IOException {
    Stream<String> steps;
    try {
      steps = launch.plan().describe().stream().map(RestartPlan.Line::text);
    } catch (UserException refusal) {
      steps = ("refuse: " + refusal.getMessage()).lines();
    }
    return Stream.concat(Stream.of("a restart would"), steps.map(step -> "  " + step)).toList();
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

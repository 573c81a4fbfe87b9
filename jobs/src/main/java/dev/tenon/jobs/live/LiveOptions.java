package dev.tenon.jobs.live;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.recovery.RestorePoint;
import dev.tenon.jobs.recovery.StartOptions;
import dev.tenon.jobs.recovery.StateDirectory;
import dev.tenon.jobs.recovery.StoredState;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.RunOptions;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.flink.CheckpointDemand;
import dev.tenon.operators.live.Reject;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Durations;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.core.fs.Path;
import org.apache.flink.state.rocksdb.RocksDBConfigurableOptions;
import org.apache.flink.state.rocksdb.RocksDBOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.rocksdb.CompressionType;
import org.rocksdb.InfoLogLevel;

/** The Flink options of a live job: its defaults, and those that its promises depend on. */
public final class LiveOptions {
  /** Divides evenly by every parallelism up to 6, and by most that are common. */
  private static final int KEY_GROUPS = 240;

  private static final int QUICK_FAILURES = 8;

  /** Between checkpoints that nobody has asked for. */
  private static final Duration RESTING_INTERVAL = Duration.ofSeconds(10);

  /** What the Flink Kubernetes Operator passes as a savepoint when it means the last state. */
  private static final String NO_SAVEPOINT = "KUBERNETES_OPERATOR_LAST_STATE";

  /**
   * By level. Every checkpoint makes files in the first two, and most of them are soon replaced.
   */
  private static final List<CompressionType> COMPRESSION =
      List.of(
          CompressionType.NO_COMPRESSION,
          CompressionType.NO_COMPRESSION,
          CompressionType.LZ4_COMPRESSION);

  /** How the keys begin that speak of the live job's state or of its cluster's addresses. */
  private static final List<String> ONLY_LIVE =
      List.of(
          "execution.",
          "state.",
          "restart-strategy",
          "high-availability",
          "jobmanager.",
          "rest.",
          "metrics.",
          "$internal.");

  private final StreamExecutionEnvironment env;
  private final Pipeline pipeline;
  private final Configuration chosen;
  private final boolean intervalIsChosen;

  LiveOptions(Pipeline pipeline, RunOptions options, Terminal terminal) {
    this.pipeline = pipeline;
    chosen = Configuration.fromMap(pipeline.flink());
    options.flink().forEach(chosen::setString);
    try {
      broken(chosen).stream()
          .findFirst()
          .ifPresent(
              rule -> {
                throw new UserException(
                        "cannot run with the Flink option %s changed: %s"
                            .formatted(rule.option.key(), rule.reason))
                    .hint("leave it out, or set it to " + rule.value);
              });
      env = Cluster.environment(options, pipeline.flink(), defaults());
      Configuration fixed = Cluster.isEmbedded(env) ? embedded(terminal) : new Configuration();
      fixed.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, pipeline.live().checkpointInterval());
      intervalIsChosen =
          pipeline.live().checkpointEvery() != null
              || isSet(CheckpointingOptions.CHECKPOINTING_INTERVAL);
      env.getConfiguration().toMap().keySet().forEach(fixed::removeKey);
      for (Rule<?> rule : broken(env.getConfiguration())) {
        terminal.warn(
            "the cluster's %s is set to %s for this job: %s"
                .formatted(rule.option.key(), rule.value, rule.reason));
      }
      rules().forEach(rule -> rule.apply(fixed));
      env.configure(fixed);
    } catch (IllegalArgumentException e) {
      throw new UserException("cannot use the Flink options: " + e.getMessage(), e);
    }

    if (env.getParallelism() > env.getMaxParallelism()) {
      throw new UserException(
              "a parallelism of %d is more than the most that this job's state allows, %d"
                  .formatted(env.getParallelism(), env.getMaxParallelism()))
          .hint("set the Flink option pipeline.max-parallelism before the first start");
    }
    requireTimeToCommit();
  }

  /** An option that may have only one value. */
  private record Rule<T>(ConfigOption<T> option, T value, String reason) {
    void apply(Configuration config) {
      config.set(option, value);
    }
  }

  private static List<Rule<?>> rules() {
    String drained = "a view is right only if each checkpoint drains all changes before it";
    return List.of(
        new Rule<>(
            ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING, "topics do not end"),
        new Rule<>(
            CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE,
            org.apache.flink.core.execution.CheckpointingMode.EXACTLY_ONCE,
            drained),
        new Rule<>(CheckpointingOptions.ENABLE_UNALIGNED, false, drained),
        new Rule<>(
            CheckpointingOptions.MAX_CONCURRENT_CHECKPOINTS,
            1,
            "outputs are put right from one checkpoint to the next"),
        new Rule<>(
            CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH,
            true,
            "outputs are committed by checkpoints"),
        new Rule<>(
            CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
            ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION,
            "a run resumes from its last checkpoint"));
  }

  private static List<Rule<?>> broken(ReadableConfig config) {
    return rules().stream()
        .filter(
            rule ->
                config.getOptional(rule.option).filter(set -> !set.equals(rule.value)).isPresent())
        .toList();
  }

  /** The defaults that bear on speed, for a job that is built without a pipeline. */
  public static Configuration tuning() {
    return new Configuration()
        .set(PipelineOptions.MAX_PARALLELISM, KEY_GROUPS)
        .set(ExecutionOptions.BUFFER_TIMEOUT, Duration.ofMillis(5))
        .set(RocksDBConfigurableOptions.USE_BLOOM_FILTER, true)
        .set(RocksDBConfigurableOptions.COMPRESSION_PER_LEVEL, COMPRESSION)
        .set(RocksDBOptions.OPTIONS_FACTORY, FrequentFlushOptions.class.getName())
        // A file's whole filter soon outgrows a shard of the cache, and every lookup then reads it.
        .set(RocksDBOptions.USE_PARTITIONED_INDEX_FILTERS, true)
        .set(TaskManagerOptions.BUFFER_DEBLOAT_ENABLED, true)
        // The same four seconds as by default, with a fifth of the wake-ups in every task.
        .set(TaskManagerOptions.BUFFER_DEBLOAT_PERIOD, Duration.ofSeconds(1))
        .set(TaskManagerOptions.BUFFER_DEBLOAT_SAMPLES, 4);
  }

  private Configuration defaults() {
    return tuning()
        // Sources send their own watermarks, and need no timer for it.
        .set(PipelineOptions.AUTO_WATERMARK_INTERVAL, Duration.ZERO)
        .set(StateBackendOptions.STATE_BACKEND, "rocksdb")
        .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true)

        // It would log some twenty lines for every checkpoint.
        .set(RocksDBConfigurableOptions.LOG_LEVEL, InfoLogLevel.WARN_LEVEL)
        .set(CheckpointingOptions.SAVEPOINT_DIRECTORY, new Path(state(), "savepoints").toString());
  }

  /**
   * Nobody watches an embedded cluster, so a failure that returns at once ends the run and is
   * shown. An outage makes tasks fail slowly, after a timeout, and is outlasted.
   */
  private static Configuration embedded(Terminal terminal) {
    Configuration config =
        new Configuration()
            .set(CoreOptions.TMP_DIRS, WorkDirectory.ofThisProcess().toString())
            .set(RestartStrategyOptions.RESTART_STRATEGY, "failure-rate")
            .set(
                RestartStrategyOptions.RESTART_STRATEGY_FAILURE_RATE_MAX_FAILURES_PER_INTERVAL,
                QUICK_FAILURES)
            .set(
                RestartStrategyOptions.RESTART_STRATEGY_FAILURE_RATE_FAILURE_RATE_INTERVAL,
                Duration.ofSeconds(40));
    // Tasks report their counts with their heartbeats.
    return terminal.errIsTerminal()
        ? config.set(HeartbeatManagerOptions.HEARTBEAT_INTERVAL, Duration.ofMillis(500))
        : config;
  }

  StreamExecutionEnvironment env() {
    return env;
  }

  /**
   * A checkpoint directory among the Flink options may be shared, so the job takes a folder in it.
   */
  Path stateDirectory() {
    return env.getConfiguration()
        .getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
        .map(shared -> new Path(shared, pipeline.name()))
        .orElseGet(this::state);
  }

  private Path state() {
    Path path = new Path(pipeline.live().state());
    return path.toUri().getScheme() == null ? new Path("file", null, path.getPath()) : path;
  }

  /** A transaction lasts from one checkpoint to the next, and brokers abort one that is too old. */
  private void requireTimeToCommit() {
    ReadableConfig config = env.getConfiguration();
    Duration interval =
        Collections.max(
            List.of(
                config.get(CheckpointingOptions.CHECKPOINTING_INTERVAL),
                config.get(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS)));
    Duration timeout = new KafkaClients(pipeline.live()).transactionTimeout();
    if (pipeline.live().delivery() == LiveSettings.Delivery.EXACTLY_ONCE
        && interval.compareTo(timeout.multipliedBy(9).dividedBy(10)) > 0) {
      throw new UserException(
              "with a checkpoint every %s, transactions would expire before they are committed: they last %s"
                  .formatted(Durations.print(interval), Durations.print(timeout)))
          .hint(
              "lower checkpoint-every, or raise transaction.timeout.ms under kafka and the brokers' transaction.max.timeout.ms");
    }
  }

  /**
   * Makes the job take few checkpoints while nothing needs one. At least once, only a query's rows
   * do, unless the user has chosen an interval.
   */
  DataStream<Reject> paceCheckpoints(DataStream<Reject> rejects) {
    if (!pipeline.outputs().stream().allMatch(Output::asksForCheckpoints)) {
      return rejects;
    }
    Duration interval = env.getConfiguration().get(CheckpointingOptions.CHECKPOINTING_INTERVAL);
    ConfigOption<Duration> resting = CheckpointingOptions.CHECKPOINTING_INTERVAL_DURING_BACKLOG;
    if (!isSet(resting)) {
      env.configure(
          new Configuration().set(resting, Collections.max(List.of(interval, RESTING_INTERVAL))));
    }
    boolean forEveryChange =
        intervalIsChosen
            || env.getConfiguration().get(resting).isZero()
            || pipeline.live().delivery() == LiveSettings.Delivery.EXACTLY_ONCE;
    return rejects
        .transform("pace", Reject.TYPE, new CheckpointDemand<>(interval, forEveryChange))
        .uid("/pace");
  }

  private boolean isSet(ConfigOption<?> option) {
    return env.getConfiguration().getOptional(option).isPresent();
  }

  String backend() {
    return env.getConfiguration().get(StateBackendOptions.STATE_BACKEND).toLowerCase(Locale.ROOT);
  }

  /** What a start goes on from. The cluster may name a savepoint, as by {@code flink run -s}. */
  RestorePoint restorePoint(StartOptions start, StateDirectory directory, boolean isInUse)
      throws IOException {
    Optional<String> savepoint =
        env.getConfiguration()
            .getOptional(StateRecoveryOptions.SAVEPOINT_PATH)
            .filter(path -> !path.equals(NO_SAVEPOINT));
    return RestorePoint.choose(start, savepoint, isRunAgainOnFailover(), directory, isInUse);
  }

  /**
   * Whether a JobManager that takes over runs this program again, and then recovers the old job.
   */
  boolean isRunAgainOnFailover() {
    return "embedded".equals(env.getConfiguration().get(DeploymentOptions.TARGET))
        && !"NONE".equalsIgnoreCase(env.getConfiguration().get(HighAvailabilityOptions.HA_MODE));
  }

  void checkpointTo(Path run) {
    env.configure(
        new Configuration()
            .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, run.toString())
            .set(CheckpointingOptions.CHECKPOINT_STORAGE, "filesystem"));
  }

  /**
   * A savepoint of the user's stays as it is. Flink deletes the state directory's own once it is
   * obsolete. The lineage has vouched for the state that is left behind.
   */
  void restore(RestorePoint origin) {
    // Flink's executors take these from the configuration, whatever the job's graph says.
    Configuration config = (Configuration) env.getConfiguration();
    StoredState stored = origin.stored();
    if (stored == null) {
      config.removeConfig(StateRecoveryOptions.SAVEPOINT_PATH);
      return;
    }
    config.set(StateRecoveryOptions.SAVEPOINT_PATH, stored.path());
    config.set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
    if (!stored.path().equals(origin.savepoint())) {
      config.set(StateRecoveryOptions.RESTORE_MODE, RecoveryClaimMode.CLAIM);
    }
  }

  /** The options that the user chose, for the batch jobs that stage the tables that end. */
  Configuration forStaging() {
    Configuration staging = new Configuration();
    chosen
        .toMap()
        .forEach(
            (key, value) -> {
              if (ONLY_LIVE.stream().noneMatch(key::startsWith)) {
                staging.setString(key, value);
              }
            });
    return staging;
  }
}

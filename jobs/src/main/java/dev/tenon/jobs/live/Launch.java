package dev.tenon.jobs.live;

import dev.tenon.jobs.connector.JobOutline;
import dev.tenon.jobs.connector.RestoreBindings;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.connector.KafkaConnector;
import dev.tenon.jobs.kafka.connector.LiveTopics;
import dev.tenon.jobs.kafka.restart.TopicRestart;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.plan.LivePlanner;
import dev.tenon.jobs.recovery.KeepLineage;
import dev.tenon.jobs.recovery.Lineage;
import dev.tenon.jobs.recovery.RestartPlan;
import dev.tenon.jobs.recovery.RestorePoint;
import dev.tenon.jobs.recovery.StartRecord;
import dev.tenon.jobs.recovery.StartupActions;
import dev.tenon.jobs.recovery.StateDirectory;
import dev.tenon.jobs.recovery.StoredState;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * One start of a live job. All that can be refused is checked first. Then it only adds what is
 * missing, such as topics and schemas; whatever drops, commits or truncates is left to the job.
 */
final class Launch {
  private final Pipeline pipeline;
  private final LiveOptions options;
  private final StateDirectory directory;
  private final RestorePoint origin;
  private final BoundedTableStaging staging;

  private final TopicAdmin topics;
  private final Terminal terminal;
  private final Map<String, Map<String, String>> definitions = new HashMap<>();
  private TopicRestart restart;
  private JobOutline outline;

  Launch(
      Pipeline pipeline,
      LiveOptions options,
      StateDirectory directory,
      RestorePoint origin,
      BoundedTableStaging staging,
      TopicAdmin topics,
      Terminal terminal) {
    this.pipeline = pipeline;
    this.options = options;
    this.directory = directory;
    this.origin = origin;
    this.staging = staging;

    this.topics = topics;
    this.terminal = terminal;
    // A changing table that is not told of its state takes its newest form, and is rebuilt in it.
    outline(definition -> !definition.containsKey("key"));
  }

  private void outline(Predicate<Map<String, String>> told) {
    StoredState stored = origin.stored();
    if (stored != null) {
      stored.lineage().parts().forEach((name, part) -> definitions.put(name, part.definition()));
    }
    definitions.values().removeIf(told.negate());
    LiveTopics planned = new KafkaConnector().live(pipeline);
    outline = LivePlanner.outline(pipeline, planned, staging.tables(), definitions);
    restart = new TopicRestart(pipeline, planned, origin, topics);
  }

  /** What the start would do. Tables of an earlier release keep their form if they must. */
  RestartPlan plan() throws IOException {
    try {
      return planOutline();
    } catch (UserException refusal) {
      if (origin.stored() == null) {
        throw refusal;
      }
      outline(definition -> true);
      return planOutline();
    }
  }

  private RestartPlan planOutline() throws IOException {
    return new RestartPlan(outline, setting(), origin.stored(), directory.stagedFiles(), restart);
  }

  private Lineage.Setting setting() {
    return new Lineage.Setting(
        pipeline.name(),
        topics.clusterId(),
        options.env().getMaxParallelism(),
        options.backend(),
        pipeline.live().delivery(),
        Cluster.isEmbedded(options.env()),
        origin.savepoint());
  }

  LiveJob submit() throws Exception {
    RestartPlan plan = plan();
    return submit(restart.addMissing() ? planOutline() : plan);
  }

  private LiveJob submit(RestartPlan plan) throws Exception {
    TopicRestart.Opened opened = restart.open(plan.generation(), terminal);
    StoredState stored = origin.stored();
    Path run = directory.nextRun();
    List<Path> obsolete = new ArrayList<>(staging.obsolete(directory.stagedFiles(), stored));
    if (stored != null && origin.savepoint() == null) {
      obsolete.addAll(directory.leftBefore(new Path(stored.path())));
    }
    StartupActions startup =
        new StartupActions(
            run,
            new StartRecord(stored == null, plan.parts(), opened.claims()).toJson(),
            origin.start().fresh(),
            obsolete,
            restart.settlement());
    Lineage lineage =
        new Lineage(Lineage.LAYOUT, plan.generation(), setting(), plan.parts(), opened.targets());
    boolean locked = directory.isLocked() && lineage.setting().embedded();
    options.checkpointTo(run);
    options.restore(origin);
    KeepLineage keeper = new KeepLineage(lineage, stored, startup, locked);
    StreamGraph graph =
        LivePlanner.build(
            pipeline,
            options.env(),
            bind(plan),
            opened.topics(),
            rejects -> options.paceCheckpoints(keeper.after(rejects)));

    // A kill may come before any task runs.
    if (!options.isRunAgainOnFailover()) {
      directory.record(run, startup.record());
    }
    JobClient job = options.env().executeAsync(graph);
    report(plan);
    return new LiveJob(job, directory, run);
  }

  private RestoreBindings bind(RestartPlan plan) {
    Map<String, LiveStep> steps = new HashMap<>();
    Map<String, Integer> edited = new HashMap<>();
    plan.parts()
        .forEach(
            (name, part) -> {
              steps.put(name, part.step(name));
              edited.put(name, part.edited());
            });
    return new RestoreBindings(steps, edited, definitions, staging.tables());
  }

  private void report(RestartPlan plan) {
    outline.warnings().forEach(terminal::warn);
    restart.warn(outline, terminal);
    StoredState stored = origin.stored();
    if (stored == null) {
      terminal.say("started " + pipeline.name());
    } else {
      terminal.say(
          "resumed %s from %s".formatted(pipeline.name(), new Path(stored.path()).getPath()));
      plan.describe().stream()
          .filter(RestartPlan.Line::isNews)
          .forEach(line -> terminal.say("  " + line.text()));
    }
  }
}

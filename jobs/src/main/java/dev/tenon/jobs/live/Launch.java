package dev.tenon.jobs.live;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicCleanup;
import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.jobs.kafka.sink.OutputTopic;
import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.sink.Transaction;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.plan.JobOutline;
import dev.tenon.jobs.plan.LivePlanner;
import dev.tenon.jobs.plan.RestoreBindings;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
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
  private final KafkaClients clients;
  private final TopicAdmin topics;
  private final Terminal terminal;
  private final Map<String, Map<String, String>> definitions = new HashMap<>();
  private final OutputCheck outputCheck;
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
    this.clients = new KafkaClients(pipeline.live());
    this.topics = topics;
    this.terminal = terminal;
    // A changing table that is not told of its state takes its newest form, and is rebuilt in it.
    this.outline = outline(definition -> !definition.containsKey("key"));
    this.outputCheck = new OutputCheck(clients, topics, pipeline, origin);
  }

  private JobOutline outline(Predicate<Map<String, String>> told) {
    StoredState stored = origin.stored();
    if (stored != null) {
      stored.lineage().parts().forEach((name, part) -> definitions.put(name, part.definition()));
    }
    definitions.values().removeIf(told.negate());
    return LivePlanner.outline(pipeline, staging.tables(), definitions);
  }

  /** What the start would do. Tables of an earlier release keep their form if they must. */
  RestartPlan plan() throws IOException {
    try {
      return planOutline();
    } catch (UserException refusal) {
      if (origin.stored() == null) {
        throw refusal;
      }
      outline = outline(definition -> true);
      return planOutline();
    }
  }

  private RestartPlan planOutline() throws IOException {
    InputCheck inputs =
        new InputCheck(clients, topics, origin.stored(), origin.attempt(), directory.stagedFiles());
    return new RestartPlan(outline, setting(), inputs, outputCheck);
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
    List<RecordEncoder> registering =
        outline.targets().stream()
            .map(JobOutline.Target::encoder)
            .filter(Objects::nonNull)
            .filter(RecordEncoder::hasRegistry)
            .toList();
    boolean lacksCommands =
        pipeline.sessions() != null && !topics.exists(pipeline.sessionCommandsTopic());
    if (lacksCommands || !registering.isEmpty()) {
      registering.forEach(RecordEncoder::prepare);
      if (lacksCommands) {
        topics.ensureLog(pipeline.sessionCommandsTopic());
      }
      plan = planOutline();
    }
    return submit(plan);
  }

  private LiveJob submit(RestartPlan plan) throws Exception {
    Map<String, TopicOutput> outputs = new HashMap<>();
    Map<String, Lineage.Target> targets = new TreeMap<>();
    Map<String, TopicOutput.Course> claims = new TreeMap<>();
    for (JobOutline.Target target : outline.targets()) {
      TopicOutput output = open(target, plan);
      String id = topics.id(target.topic());
      TopicOutput.Course course = output.opening().course();
      outputs.put(target.topic(), output);
      targets.put(
          target.topic(),
          new Lineage.Target(target.definition(), output.born(), id, output.partitions()));
      boolean mayChange =
          course != TopicOutput.Course.APPEND
              || output.delivery() == LiveSettings.Delivery.AT_LEAST_ONCE;
      if (mayChange && plan.decision(target.topic()).writer() == OutputCheck.Writer.BEGINS) {
        claims.put(id, course);
      }
    }
    StoredState stored = origin.stored();
    Path run = directory.nextRun();
    StartupActions takeover = takeover(run, new StartRecord(stored == null, plan.parts(), claims));
    Lineage lineage =
        new Lineage(Lineage.LAYOUT, plan.generation(), setting(), plan.parts(), targets);
    boolean locked = directory.isLocked() && lineage.setting().embedded();
    options.checkpointTo(run);
    options.restore(origin);
    StreamGraph graph =
        LivePlanner.build(
            pipeline,
            options.env(),
            bind(plan, outputs),
            new KeepLineage(lineage, stored, takeover, locked)::after);

    // A kill may come before any task runs.
    if (!options.isRunAgainOnFailover()) {
      directory.record(run, takeover.record());
    }
    JobClient job = options.env().executeAsync(graph);
    report(plan);
    return new LiveJob(job, directory, run);
  }

  private RestoreBindings bind(RestartPlan plan, Map<String, TopicOutput> outputs) {
    Map<String, LiveStep> steps = new HashMap<>();
    Map<String, Integer> edited = new HashMap<>();
    plan.parts()
        .forEach(
            (name, part) -> {
              steps.put(name, part.step(name));
              edited.put(name, part.edited());
            });
    return new RestoreBindings(
        steps, edited, definitions, plan.extents(), outputs, staging.tables());
  }

  /** Sees to it that a topic is there and fit for its table, and returns its writer. */
  private TopicOutput open(JobOutline.Target target, RestartPlan plan) {
    String name = target.topic();
    OutputCheck.Decision decision = plan.decision(name);
    TopicCleanup cleanup = new TopicCleanup(topics, name);
    if (target.kind() == TopicOutput.Kind.CHANGING) {
      topics.ensureCompacted(name);
      if (!cleanup.isKnown()) {
        terminal.warn(
            "cannot tell whether topic %s is compacted, which it must be; allow DescribeConfigs on it"
                .formatted(name));
      } else if (cleanup.expiresRows() && decision.course() != TopicOutput.Course.TRUNCATE) {
        cleanup.compact();
        terminal.say(
            "set cleanup.policy=compact on topic %s, so that no row expires".formatted(name));
      }
    } else {
      topics.ensureLog(name);
      if (decision.course() == TopicOutput.Course.TRUNCATE) {
        cleanup.allowTruncation();
      }
    }
    return new TopicOutput(
        clients,
        pipeline.name(),
        name,
        target.kind(),
        pipeline.live().delivery(),
        decision.resumes()
            ? requireNonNull(outputCheck.old(origin.stored(), name)).born()
            : plan.generation(),
        decision.partitions() > 0 ? decision.partitions() : topics.partitions(name).size(),
        topics.recordLimit(name),
        new TopicOutput.Opening(
            decision.course(),
            new OutputTopic(clients, topics, pipeline.name(), name).ends(),
            outputCheck.promised(name)));
  }

  private StartupActions takeover(Path run, StartRecord record) throws IOException {
    StoredState last = origin.predecessor();
    String oldName = last == null ? pipeline.name() : last.lineage().setting().pipeline();
    Map<String, List<Transaction>> abandoned = new HashMap<>();
    if (last != null) {
      for (String topic : last.lineage().targets().keySet()) {
        boolean takenOver =
            oldName.equals(pipeline.name())
                && outline.targets().stream().anyMatch(target -> target.topic().equals(topic));
        if (!takenOver && outputCheck.old(last, topic) != null) {
          abandoned.put(topic, outputCheck.promised(topic));
        }
      }
    }
    return new StartupActions(
        run,
        Lineage.JSON.writeValueAsString(record),
        origin.start().fresh(),
        staging.obsolete(directory.stagedFiles(), origin.stored()),
        clients,
        abandoned,
        oldName);
  }

  private void report(RestartPlan plan) {
    outline.warnings().forEach(terminal::warn);
    for (JobOutline.Part part : outline.parts()) {
      JobOutline.Source source = part.source();
      if (source != null && requireNonNull(plan.extents().get(part.name())).id() == null) {
        terminal.warn(
            "%s: there is no topic %s yet, so %s is empty until there is"
                .formatted(part.place(), source.topic(), part.name()));
      }
    }
    outline.targets().stream()
        .map(target -> plan.decision(target.topic()))
        .filter(OutputCheck.Decision::warns)
        .forEach(decision -> terminal.warn(decision.cause()));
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

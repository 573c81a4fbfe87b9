package dev.tenon.jobs.live;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.Topics;
import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.source.TopicExtent;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.plan.Bindings;
import dev.tenon.jobs.plan.LivePlanner;
import dev.tenon.jobs.plan.Outline;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.jspecify.annotations.Nullable;

/**
 * One start of a live job. Everything that can be refused is checked before state is dropped or a
 * topic is emptied.
 */
final class Launch {
  private static final Duration LONGEST_WAIT_FOR_RIVAL = Duration.ofSeconds(21);

  private final Pipeline pipeline;
  private final Map<String, StagedTable> staged;
  private final Outline outline;
  private final LiveOptions options;
  private final LiveRun.Start start;
  private final StateDirectory directory;
  private final Terminal terminal;
  private final Map<String, TopicExtent> extents = new HashMap<>();
  private final Map<String, TopicOutput> outputs = new HashMap<>();
  private @Nullable StoredState stored;
  private @Nullable String origin;

  Launch(
      Pipeline pipeline,
      Map<String, StagedTable> staged,
      LiveOptions options,
      LiveRun.Start start,
      StateDirectory directory,
      Terminal terminal) {
    this.pipeline = pipeline;
    this.staged = staged;
    this.outline = LivePlanner.outline(pipeline, staged);
    this.options = options;
    this.start = start;
    this.directory = directory;
    this.terminal = terminal;
  }

  LiveJob submit() throws Exception {
    KafkaClients clients = new KafkaClients(pipeline.live());
    Lineage lineage;
    try (Topics topics = clients.connect()) {
      StoredState last = chooseState();
      boolean atOnce = pipeline.live().delivery() == LiveSettings.Delivery.AT_LEAST_ONCE;
      OutputCheck check =
          new OutputCheck(
              clients,
              topics,
              pipeline,
              start,
              atOnce && !start.fresh() ? directory.claimedTopics() : Set.of());
      lineage = prepare(topics, check, stored == null ? last : stored);
    }
    Path run = directory.nextRun();
    options.checkpointTo(run);
    if (stored != null && stored.path().equals(origin)) {
      options.restore(stored);
    } else if (stored != null) {
      options.resume(stored);
    }
    Map<String, LiveStep> steps = new HashMap<>();
    lineage
        .parts()
        .forEach((name, part) -> steps.put(name, new LiveStep(name, part.born(), part.resend())));
    StreamGraph graph =
        LivePlanner.build(
            pipeline,
            options.env(),
            new Bindings(steps, extents, outputs, staged),
            new KeepLineage(lineage)::after);
    JobClient job = options.env().executeAsync(graph);
    terminal.say(
        stored == null
            ? "started " + pipeline.name()
            : "resumed %s from %s".formatted(pipeline.name(), new Path(stored.path()).getPath()));
    return new LiveJob(job, directory, run);
  }

  /** Decides what to restore, and returns the directory's own last state. */
  private @Nullable StoredState chooseState() throws IOException, InterruptedException {
    origin = Optional.ofNullable(start.fromSavepoint()).or(options::clusterSavepoint).orElse(null);
    if (origin != null && start.fresh()) {
      throw new UserException("cannot both drop the state (--fresh) and start from a savepoint");
    }
    StoredState last;
    try {
      last = directory.latest();
    } catch (UserException unreadable) {
      if (origin == null && !start.fresh()) {
        throw unreadable.hint("name an older state with --from-savepoint, or " + Edits.START_OVER);
      }
      last = null;
    }
    if (last != null && !last.isSavepoint() && !last.lineage().setting().embedded()) {
      Duration twoCheckpoints = options.checkpointInterval().multipliedBy(2).plusSeconds(1);
      if (twoCheckpoints.compareTo(LONGEST_WAIT_FOR_RIVAL) <= 0) {
        directory.requireAbandoned(twoCheckpoints);
      }
    }
    boolean takesOver =
        last != null
            && options.isRunAgainOnFailover()
            && Objects.equals(origin, last.lineage().setting().origin());
    stored = start.fresh() ? null : origin == null || takesOver ? last : StoredState.read(origin);
    return last;
  }

  /** Takes the state whose transactions are to be finished, even if it is about to be dropped. */
  private Lineage prepare(Topics topics, OutputCheck check, @Nullable StoredState unfinished)
      throws IOException {
    Lineage.Setting setting =
        new Lineage.Setting(
            pipeline.name(),
            topics.clusterId(),
            options.env().getMaxParallelism(),
            options.backend(),
            pipeline.live().delivery(),
            Cluster.isEmbedded(options.env()),
            origin);
    Lineage before =
        stored == null
            ? new Lineage(Lineage.LAYOUT, 0, setting, Map.of(), Map.of())
            : stored.lineage();
    requireSameSetting(before.setting(), setting);
    int generation = before.generation() + 1;
    Edits edits = new Edits(outline, before.parts(), generation);
    if (unfinished != null) {
      check.settle(unfinished);
    }
    Map<Outline.Target, OutputCheck.Decision> decisions = new LinkedHashMap<>();
    outline.targets().forEach(target -> decisions.put(target, decide(target, check, edits)));
    Map<String, Lineage.Part> parts = lookAtInputs(topics, before, edits);

    outline.encoders().forEach(RecordEncoder::prepare);

    if (start.fresh()) {
      directory.clear();
    }
    Map<String, Lineage.Target> targets = new TreeMap<>();
    Set<String> claimed = new HashSet<>();
    decisions.forEach(
        (target, decision) -> {
          TopicOutput output =
              check.carryOut(target, decision, before.targets().get(target.topic()), generation);
          String id = topics.id(target.topic());
          outputs.put(target.topic(), output);
          targets.put(
              target.topic(),
              new Lineage.Target(target.definition(), output.born(), id, output.partitions()));
          if (output.born() == generation
              && output.delivery() == LiveSettings.Delivery.AT_LEAST_ONCE) {
            claimed.add(id);
          }
          Optional.ofNullable(decision.warning()).ifPresent(terminal::warn);
        });
    directory.claimTopics(claimed);
    return new Lineage(Lineage.LAYOUT, generation, setting, parts, targets);
  }

  private OutputCheck.Decision decide(Outline.Target target, OutputCheck check, Edits edits) {
    try {
      OutputCheck.Decision decision = check.decide(target, stored);
      if (decision.course() != OutputCheck.Course.RESUME) {
        target
            .inputs()
            .forEach(
                input ->
                    edits.recall(input, "the output to topic " + target.topic(), target.place()));
      }
      return decision;
    } catch (UserException e) {
      throw e.at(target.place());
    }
  }

  private Map<String, Lineage.Part> lookAtInputs(Topics topics, Lineage before, Edits edits) {
    if (pipeline.sessions() != null) {
      topics.ensureLog(pipeline.sessionCommandsTopic());
    }
    Map<String, Lineage.Part> parts = new TreeMap<>();
    for (Outline.Part part : outline.parts()) {
      Lineage.Part old = before.parts().get(part.name());
      Outline.Source source = part.source();
      TopicExtent extent =
          source == null
              ? TopicExtent.MISSING
              : new InputCheck(topics, terminal)
                  .look(part, source, old, edits.resends(part.name()));
      extents.put(part.name(), extent);
      LiveStep step = edits.step(part.name());
      parts.put(
          part.name(),
          new Lineage.Part(
              part.definition(),
              step.born(),
              step.resend(),
              extent.id(),
              old == null ? extent.firsts() : old.firsts()));
    }
    return parts;
  }

  private void requireSameSetting(Lineage.Setting old, Lineage.Setting now) {
    String change = null;
    if (!old.kafkaCluster().equals(now.kafkaCluster())) {
      change = "its offsets are those of another Kafka cluster";
    } else if (old.maxParallelism() != now.maxParallelism()) {
      change = "it was made with pipeline.max-parallelism " + old.maxParallelism();
    } else if (origin == null && !old.backend().equals(now.backend())) {
      change =
          "it was made by the state backend %s, and only a canonical savepoint moves to another"
              .formatted(old.backend());
    }
    if (change != null) {
      throw new UserException(
              "cannot resume from the state in %s: %s"
                  .formatted(requireNonNull(stored).path(), change))
          .hint("undo the change, or " + Edits.START_OVER);
    }
  }
}

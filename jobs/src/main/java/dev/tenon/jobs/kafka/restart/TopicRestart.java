package dev.tenon.jobs.kafka.restart;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.connector.JobOutline;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicCleanup;
import dev.tenon.jobs.kafka.connector.LiveTopics;
import dev.tenon.jobs.kafka.connector.ReadTopic;
import dev.tenon.jobs.kafka.connector.WrittenTopic;
import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.jobs.kafka.sink.OutputTopic;
import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.sink.Transaction;
import dev.tenon.jobs.kafka.source.TopicExtent;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.recovery.EditAnalysis;
import dev.tenon.jobs.recovery.Lineage;
import dev.tenon.jobs.recovery.RestartCheck;
import dev.tenon.jobs.recovery.RestartPlan;
import dev.tenon.jobs.recovery.RestorePoint;
import dev.tenon.jobs.recovery.StartRecord;
import dev.tenon.jobs.recovery.StartupActions;
import dev.tenon.jobs.recovery.StoredState;
import dev.tenon.jobs.run.Terminal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The topics' side of one start of a live job. As a {@link RestartCheck} it only looks. After that
 * it adds what is missing, such as topics and schemas; whatever drops, commits or truncates is left
 * to the job.
 */
public final class TopicRestart implements RestartCheck {
  private final Pipeline pipeline;
  private final LiveTopics planned;
  private final RestorePoint origin;
  private final KafkaClients clients;
  private final TopicAdmin topics;
  private final InputCheck inputs;
  private final OutputCheck outputs;
  private final Map<String, OutputCheck.Decision> decisions = new HashMap<>();
  private final Map<String, TopicExtent> extents = new HashMap<>();
  private final Map<String, TopicExtent> histories = new HashMap<>();

  /**
   * The topics of a job that is about to be submitted.
   *
   * @param targets by topic, for the lineage
   * @param claims see {@link StartRecord}
   */
  public record Opened(
      LiveTopics topics, Map<String, Lineage.Target> targets, Map<String, String> claims) {}

  /** Takes the topics of a job that has been outlined. */
  public TopicRestart(
      Pipeline pipeline, LiveTopics planned, RestorePoint origin, TopicAdmin topics) {
    this.pipeline = pipeline;
    this.planned = planned;
    this.origin = origin;
    this.clients = new KafkaClients(pipeline.live());
    this.topics = topics;
    this.inputs = new InputCheck(clients, topics, origin.stored(), origin.attempt());
    this.outputs = new OutputCheck(clients, topics, pipeline, origin);
  }

  @Override
  public @Nullable String doubt(JobOutline.Part part) {
    ReadTopic source = planned.readTopics().get(part.name());
    return source == null ? null : inputs.doubt(part, source);
  }

  @Override
  public void decideOutputs(EditAnalysis edits) {
    planned
        .writtenTopics()
        .forEach(target -> decisions.put(target.topic(), outputs.decide(target, edits)));
  }

  @Override
  public Lineage.Part locate(JobOutline.Part part, Lineage.Part lineage, EditAnalysis edits) {
    ReadTopic source = planned.readTopics().get(part.name());
    if (source == null) {
      return lineage;
    }
    TopicExtent extent = inputs.look(part, source, edits);
    extents.put(part.name(), extent);
    histories.put(part.name(), extent.notBefore(lineage.firsts()));
    boolean startsOver = edits.verdict(part.name()).fate().startsOver();
    return lineage.reading(extent.id(), startsOver ? extent.firsts() : lineage.firsts());
  }

  @Override
  public void requireReplayable(String table) {
    if (pipeline.tables().containsKey(table)) {
      new ReplayCheck(pipeline, clients, topics, histories).require(pipeline.table(table));
    }
  }

  @Override
  public List<RestartPlan.Line> describeOutputs() {
    return planned.writtenTopics().stream()
        .filter(target -> target.kind() != TopicOutput.Kind.REJECTS)
        .map(target -> describe(target.topic(), decision(target.topic())))
        .toList();
  }

  private static RestartPlan.Line describe(String topic, OutputCheck.Decision decision) {
    String action =
        switch (decision.course()) {
          case APPEND -> decision.resumes() ? "go on writing topic %s" : "fill topic %s";
          case TRUNCATE -> "truncate topic %s and fill it again";
          case RECONCILE -> "send topic %s only the differences";
        };
    return new RestartPlan.Line(
        action.formatted(topic) + (decision.warns() ? ": " + decision.cause() : ""),
        !decision.resumes() || decision.course() != TopicOutput.Course.APPEND || decision.warns());
  }

  private OutputCheck.Decision decision(String topic) {
    return requireNonNull(decisions.get(topic));
  }

  /**
   * Registers schemas and makes the topic of commands. Returns whether the start must be checked
   * again.
   */
  public boolean addMissing() {
    List<RecordEncoder> registering =
        planned.writtenTopics().stream()
            .map(WrittenTopic::encoder)
            .filter(Objects::nonNull)
            .filter(RecordEncoder::hasRegistry)
            .toList();
    registering.forEach(RecordEncoder::prepare);
    boolean lacksCommands =
        pipeline.sessions() != null && !topics.exists(pipeline.sessionCommandsTopic());
    if (lacksCommands) {
      topics.ensureLog(pipeline.sessionCommandsTopic());
    }
    return lacksCommands || !registering.isEmpty();
  }

  public Opened open(int generation, Terminal terminal) {
    Map<String, TopicOutput> writers = new HashMap<>();
    Map<String, Lineage.Target> targets = new TreeMap<>();
    Map<String, String> claims = new TreeMap<>();
    for (WrittenTopic target : planned.writtenTopics()) {
      TopicOutput output = open(target, generation, terminal);
      String id = topics.id(target.topic());
      TopicOutput.Course course = output.opening().course();
      writers.put(target.topic(), output);
      targets.put(
          target.topic(),
          new Lineage.Target(target.definition(), output.born(), id, output.partitions()));
      boolean mayChange =
          course != TopicOutput.Course.APPEND
              || output.delivery() == LiveSettings.Delivery.AT_LEAST_ONCE;
      if (mayChange && decision(target.topic()).writer() == OutputCheck.Writer.BEGINS) {
        claims.put(id, course.name());
      }
    }
    return new Opened(new LiveTopics(pipeline, extents, writers), targets, claims);
  }

  /** Sees to it that a topic is there and fit for its table, and returns its writer. */
  private TopicOutput open(WrittenTopic target, int generation, Terminal terminal) {
    String name = target.topic();
    OutputCheck.Decision decision = decision(name);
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
        decision.resumes() ? requireNonNull(outputs.old(origin.stored(), name)).born() : generation,
        decision.partitions() > 0 ? decision.partitions() : topics.partitions(name).size(),
        topics.recordLimit(name),
        new TopicOutput.Opening(
            decision.course(),
            new OutputTopic(clients, topics, pipeline.name(), name).ends(),
            outputs.promised(name)));
  }

  /** Settles the transactions of the last checkpoint on the topics that no writer takes over. */
  public StartupActions.Settlement settlement() {
    StoredState last = origin.predecessor();
    String oldName = last == null ? pipeline.name() : last.lineage().setting().pipeline();
    Map<String, List<Transaction>> abandoned = new HashMap<>();
    for (String topic : last == null ? Set.<String>of() : last.lineage().targets().keySet()) {
      boolean takenOver = oldName.equals(pipeline.name()) && decisions.containsKey(topic);
      if (!takenOver && outputs.old(last, topic) != null) {
        abandoned.put(topic, outputs.promised(topic));
      }
    }
    return new Abandoned(clients, oldName, abandoned);
  }

  private record Abandoned(
      KafkaClients clients, String pipeline, Map<String, List<Transaction>> promised)
      implements StartupActions.Settlement {
    @Override
    public void run() {
      promised.forEach(
          (topic, transactions) -> {
            try (TopicAdmin topics = clients.topics()) {
              new OutputTopic(clients, topics, pipeline, topic)
                  .settle(transactions, subtask -> true);
            }
          });
    }
  }

  public void warn(JobOutline outline, Terminal terminal) {
    for (JobOutline.Part part : outline.parts()) {
      ReadTopic source = planned.readTopics().get(part.name());
      if (source != null && requireNonNull(extents.get(part.name())).id() == null) {
        terminal.warn(
            "%s: there is no topic %s yet, so %s is empty until there is"
                .formatted(part.place(), source.topic(), part.name()));
      }
    }
    planned.writtenTopics().stream()
        .map(target -> decision(target.topic()))
        .filter(OutputCheck.Decision::warns)
        .forEach(decision -> terminal.warn(decision.cause()));
  }
}

package dev.tenon.jobs.live;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.Topics;
import dev.tenon.jobs.kafka.sink.OutputTopic;
import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.sink.Transaction;
import dev.tenon.jobs.kafka.sink.WriterState;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.plan.Outline;
import dev.tenon.schemas.UserException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Compares the topics that a job is about to write with its stored state. Deciding changes no
 * committed record, so a refused start leaves the outputs as they were.
 */
final class OutputCheck {
  /** How the writing of a topic goes on. */
  enum Course {
    /** From where the stored state left off. */
    RESUME,
    /** With all rows, into a topic that has none of another job's. */
    BEGIN,
    /** With all rows, after emptying it. */
    RESET,
    /** With all rows again, after deleting the keys that may be left over. */
    REPAIR
  }

  /** A course, the keys to delete first, and what to warn of. */
  record Decision(Course course, Set<String> stale, @Nullable String warning) {
    static Decision of(Course course) {
      return new Decision(course, Set.of(), null);
    }
  }

  private final KafkaClients clients;
  private final Topics topics;
  private final Pipeline pipeline;
  private final boolean mayReset;
  private final Set<String> claimed;
  private final Map<String, List<Transaction>> lost = new HashMap<>();

  /** Takes the ids of topics whose records are this pipeline's, though no checkpoint says so. */
  OutputCheck(
      KafkaClients clients,
      Topics topics,
      Pipeline pipeline,
      LiveRun.Start start,
      Set<String> claimed) {
    this.clients = clients;
    this.topics = topics;
    this.pipeline = pipeline;
    this.mayReset = start.resetOutputs();
    this.claimed = claimed;
  }

  /**
   * Finishes the transactions of all topics of a state, also of those that are no longer written.
   */
  void settle(StoredState stored) {
    stored
        .lineage()
        .targets()
        .forEach(
            (topic, old) -> {
              if (isStill(topic, old)) {
                OutputTopic written =
                    new OutputTopic(clients, topics, stored.lineage().setting().pipeline(), topic);
                lost.put(
                    topic,
                    written.settle(
                        requireNonNull(stored.writers().get(topic)).pending(), subtask -> true));
              }
            });
  }

  Decision decide(Outline.Target target, @Nullable StoredState stored) {
    Lineage.Target old = stored == null ? null : stored.lineage().targets().get(target.topic());
    if (stored == null || old == null || !isStill(target.topic(), old)) {
      return begin(target);
    }
    Optional<String> change = Edits.difference(old.definition(), target.definition());
    if (change.isPresent() && !mayReset) {
      throw new UserException(
              "cannot go on writing topic %s: %s".formatted(target.topic(), change.get()))
          .hint("undo the edit, or write to a new topic, or let --reset-outputs empty this one");
    }
    return change.isPresent()
        ? Decision.of(Course.RESET)
        : resume(
            target,
            requireNonNull(stored.writers().get(target.topic())),
            stored.lineage().setting().delivery());
  }

  private Decision begin(Outline.Target target) {
    if (target.kind() == TopicOutput.Kind.REJECTS
        || !topic(target.topic()).isOccupied()
        || claimed.contains(topics.id(target.topic()))) {
      return Decision.of(Course.BEGIN);
    }
    if (!mayReset) {
      throw OutputTopic.occupied(target.topic());
    }
    return Decision.of(Course.RESET);
  }

  private Decision resume(Outline.Target target, WriterState writer, LiveSettings.Delivery before) {
    List<Transaction> missing = lost.getOrDefault(target.topic(), List.of());
    String gap = missing.isEmpty() ? null : Transaction.gap(target.topic(), missing);
    if (target.kind() == TopicOutput.Kind.REJECTS) {
      return new Decision(gap == null ? Course.RESUME : Course.BEGIN, Set.of(), gap);
    }
    OutputTopic topic = topic(target.topic());
    boolean wasTransactional = before == LiveSettings.Delivery.EXACTLY_ONCE;
    boolean ahead = wasTransactional && topic.holdsRecordsSince(writer.written());
    String newer =
        ahead ? "topic " + target.topic() + " holds records that are newer than the state" : null;
    if (target.kind() == TopicOutput.Kind.LOG) {
      if (gap != null) {
        throw new UserException(gap)
            .hint("a log's rows cannot be sent again in their place; " + Edits.START_OVER);
      }
      return new Decision(
          Course.RESUME, Set.of(), ahead ? newer + "; their rows will be written again" : null);
    }
    boolean switched = before != pipeline.live().delivery();
    if (gap == null && !ahead && !switched) {
      return Decision.of(Course.RESUME);
    }
    Set<String> stale = new HashSet<>();
    missing.forEach(transaction -> stale.addAll(transaction.deleted()));
    if (ahead || !wasTransactional) {
      stale.addAll(topic.rowsSince(writer.sound()).keySet());
    }
    String cause =
        gap != null
            ? gap
            : ahead ? newer : "the delivery of topic " + target.topic() + " has changed";
    return new Decision(Course.REPAIR, stale, cause + "; sending all rows again");
  }

  /** Makes a topic ready as decided, and returns its writer. */
  TopicOutput carryOut(
      Outline.Target target, Decision decision, Lineage.@Nullable Target old, int generation) {
    String name = target.topic();
    if (decision.course == Course.RESET) {
      topics.empty(name);
    } else if (target.kind() == TopicOutput.Kind.CHANGING) {
      topics.ensureCompacted(name);
    } else {
      topics.ensureLog(name);
    }
    boolean goesOn = decision.course == Course.RESUME || decision.course == Course.REPAIR;
    int partitions =
        goesOn && target.kind() == TopicOutput.Kind.CHANGING
            ? requireNonNull(old).partitions()
            : topics.partitions(name).size();
    topic(name).delete(decision.stale, partitions);
    return new TopicOutput(
        clients,
        pipeline.name(),
        name,
        target.kind(),
        pipeline.live().delivery(),
        decision.course == Course.RESUME ? requireNonNull(old).born() : generation,
        partitions,
        topics.recordLimit(name),
        decision.course == Course.REPAIR ? topic(name).ends() : Map.of());
  }

  private boolean isStill(String topic, Lineage.Target old) {
    return topics.exists(topic) && topics.id(topic).equals(old.topicId());
  }

  private OutputTopic topic(String name) {
    return new OutputTopic(clients, topics, pipeline.name(), name);
  }
}

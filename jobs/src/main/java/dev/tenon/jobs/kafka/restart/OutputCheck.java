package dev.tenon.jobs.kafka.restart;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicCleanup;
import dev.tenon.jobs.kafka.connector.WrittenTopic;
import dev.tenon.jobs.kafka.sink.OutputTopic;
import dev.tenon.jobs.kafka.sink.TopicOutput.Course;
import dev.tenon.jobs.kafka.sink.TopicOutput.Kind;
import dev.tenon.jobs.kafka.sink.Transaction;
import dev.tenon.jobs.kafka.sink.WriterState;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.recovery.EditAnalysis;
import dev.tenon.jobs.recovery.Lineage;
import dev.tenon.jobs.recovery.RestorePoint;
import dev.tenon.jobs.recovery.StoredState;
import dev.tenon.schemas.UserException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compares the topics that a job is about to write with its stored state. It changes nothing. */
record OutputCheck(
    KafkaClients clients, TopicAdmin topics, Pipeline pipeline, RestorePoint origin) {
  /** Aspects that decide the bytes of a changing table's keys. */
  private static final Set<String> OF_KEYS = Set.of("format", "key", "key schema", "key schema id");

  /**
   * How the writing of a topic goes on.
   *
   * @param partitions over how many its keys are spread; 0 for all that it has
   * @param cause why it is not simply resumed
   * @param warns whether the cause is a mishap, as opposed to an edit
   */
  record Decision(Writer writer, Course course, int partitions, String cause, boolean warns) {
    boolean resumes() {
      return writer == Writer.RESUMES;
    }
  }

  /** Where a topic's writer comes from. */
  enum Writer {
    /** The stored state. */
    RESUMES,
    /** It is new, and the stored state accounts for the topic's records. */
    REPLACES,
    /** It is new, and the topic is empty or the user has given it up. */
    BEGINS
  }

  Decision decide(WrittenTopic target, EditAnalysis edits) {
    try {
      Lineage.Target old = old(origin.stored(), target.topic());
      Decision decision = old == null ? begin(target, null) : resume(target, old, edits);
      if (!decision.resumes()) {
        target.inputs().forEach(input -> edits.recall(input, decision.cause));
      }
      if (topics.exists(target.topic())) {
        TopicCleanup cleanup = new TopicCleanup(topics, target.topic());
        if (decision.course == Course.TRUNCATE) {
          cleanup.checkTruncate();
        }
        if (target.kind() == Kind.CHANGING) {
          cleanup.checkCompact();
        }
      }
      return decision;
    } catch (UserException e) {
      throw e.at(target.place());
    }
  }

  /** A state's record of a topic, unless that has been deleted since. */
  Lineage.@Nullable Target old(@Nullable StoredState state, String topic) {
    Lineage.Target old = state == null ? null : state.lineage().targets().get(topic);
    return old != null && topics.exists(topic) && topics.id(topic).equals(old.topicId())
        ? old
        : null;
  }

  /** The transactions on a topic that the last checkpoint promised, even one that is dropped. */
  List<Transaction> promised(String topic) {
    StoredState last = origin.predecessor();
    return old(last, topic) == null
        ? List.of()
        : new StoredTopics(requireNonNull(last)).writer(topic).pending();
  }

  /** Takes why the stored state no longer accounts for the topic's records, if it once did. */
  private Decision begin(WrittenTopic target, @Nullable String breach) {
    String name = target.topic();
    String cause = breach == null ? "the output to topic " + name + " is new" : breach;
    OutputTopic topic = topic(name);
    if (target.kind() == Kind.REJECTS || !topics.exists(name) || !topic.isUsed()) {
      return new Decision(Writer.BEGINS, Course.APPEND, 0, cause, false);
    }
    Course claim = claim(topics.id(name));
    boolean occupied = !promised(name).isEmpty() || topic.holdsRecordsSince(Map.of());
    if (occupied && !origin.start().resetOutputs() && claim == null) {
      throw breach == null
          ? OutputTopic.occupied(name)
          : new UserException("cannot go on writing topic %s: %s".formatted(name, breach))
              .hint(
                  "undo the edit, or write to a new topic, or let --reset-outputs replace this one's rows");
    }
    if (target.kind() == Kind.LOG) {
      boolean truncates = occupied && (origin.start().resetOutputs() || claim != Course.APPEND);
      return new Decision(
          Writer.BEGINS, truncates ? Course.TRUNCATE : Course.APPEND, 0, cause, false);
    }
    OptionalInt partitions = topic.keyPartitions();
    Course course = partitions.isPresent() ? Course.RECONCILE : Course.TRUNCATE;
    return new Decision(Writer.BEGINS, course, partitions.orElse(0), cause, false);
  }

  private Decision resume(WrittenTopic target, Lineage.Target old, EditAnalysis edits) {
    String name = target.topic();
    StoredState stored = requireNonNull(origin.stored());
    List<Lineage.Difference> differences =
        stored.lineage().differences(old.definition(), target.definition()).stream()
            // A registry's ids are not known until its schemas are registered.
            .filter(difference -> difference.now() != null || !difference.aspect().endsWith(" id"))
            .toList();
    Optional<EditAnalysis.Verdict> input = target.inputs().stream().findFirst().map(edits::verdict);
    Optional<String> breach =
        differences.stream()
            .filter(difference -> isBreach(target, difference.aspect()))
            .findFirst()
            .map(difference -> difference.describe("topic " + name))
            .or(
                () ->
                    input
                        .filter(table -> target.kind() == Kind.LOG && table.fate().startsOver())
                        .map(table -> "its log starts over, since " + table.cause()));
    if (claim(old.topicId()) == Course.TRUNCATE) {
      return begin(target, "the last start began to truncate it");
    }
    if (breach.isPresent()) {
      return begin(target, breach.get());
    }
    WriterState writer = new StoredTopics(stored).writer(name);
    List<Transaction> lost = topic(name).lost(writer.pending());
    String gap = lost.isEmpty() ? null : Transaction.gap(name, lost);
    LiveSettings.Delivery delivery = stored.lineage().setting().delivery();
    String ahead =
        target.kind() != Kind.REJECTS
                && !origin.isInUse()
                && delivery == LiveSettings.Delivery.EXACTLY_ONCE
                && topic(name).holdsRecordsSince(writer.written())
            ? "topic " + name + " holds records that are newer than the state"
            : null;
    if (target.kind() != Kind.CHANGING) {
      return resumeLog(target, gap, ahead);
    }
    Optional<String> mishap =
        Optional.ofNullable(gap).or(() -> Optional.ofNullable(ahead)).or(() -> expiry(name));
    return mishap
        .or(() -> input.filter(table -> table.fate().altersRows()).map(EditAnalysis.Verdict::cause))
        .or(() -> differences.stream().findFirst().map(change -> change.describe("topic " + name)))
        .or(
            () ->
                Optional.of("delivery changed")
                    .filter(cause -> delivery != pipeline.live().delivery()))
        .map(
            cause ->
                new Decision(
                    Writer.REPLACES, Course.RECONCILE, old.partitions(), cause, mishap.isPresent()))
        .orElseGet(
            () ->
                new Decision(
                    Writer.RESUMES,
                    new StoredTopics(stored).isReconciling(name) ? Course.RECONCILE : Course.APPEND,
                    old.partitions(),
                    "",
                    false));
  }

  /** Whether readers could not take the new records together with the old ones. */
  private static boolean isBreach(WrittenTopic target, String aspect) {
    boolean bareAvro = "avro".equals(target.definition().get("format"));
    return OF_KEYS.contains(aspect)
        || (target.kind() == Kind.LOG
            && (aspect.equals("table") || (aspect.equals("schema") && bareAvro)));
  }

  private Decision resumeLog(WrittenTopic target, @Nullable String gap, @Nullable String ahead) {
    if (gap == null) {
      String cause = ahead == null ? "" : ahead + ", and their rows will be written again";
      return new Decision(Writer.RESUMES, Course.APPEND, 0, cause, ahead != null);
    }
    if (target.kind() == Kind.REJECTS) {
      return new Decision(Writer.REPLACES, Course.APPEND, 0, gap, true);
    }
    if (!origin.start().resetOutputs()) {
      throw new UserException(gap)
          .hint(
              "a log's rows cannot be sent again in their place; --reset-outputs writes the whole log again");
    }
    return new Decision(Writer.BEGINS, Course.TRUNCATE, 0, gap, true);
  }

  private Optional<String> expiry(String topic) {
    boolean expired =
        new TopicCleanup(topics, topic).expiresRows()
            && topics.earliest(topics.partitions(topic)).values().stream()
                .anyMatch(first -> first > 0);
    return Optional.of("rows have expired from topic " + topic).filter(cause -> expired);
  }

  private OutputTopic topic(String name) {
    return new OutputTopic(clients, topics, pipeline.name(), name);
  }

  /** How the last start began to write a topic, if it left no checkpoint. */
  private @Nullable Course claim(String topicId) {
    String course = origin.attempt().claims().get(topicId);
    return course == null ? null : Course.valueOf(course);
  }
}

package dev.tenon.jobs.kafka.restart;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.connector.JobOutline;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicCleanup;
import dev.tenon.jobs.kafka.TopicScan;
import dev.tenon.jobs.kafka.connector.ReadTopic;
import dev.tenon.jobs.kafka.source.LostInput;
import dev.tenon.jobs.kafka.source.TopicExtent;
import dev.tenon.jobs.recovery.EditAnalysis;
import dev.tenon.jobs.recovery.Lineage;
import dev.tenon.jobs.recovery.StartRecord;
import dev.tenon.jobs.recovery.StoredState;
import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * Compares the topics that a job is about to read with its stored state, and refuses those that
 * lack what it needs.
 *
 * @param attempt what the last start decided, if it left no checkpoint
 */
record InputCheck(
    KafkaClients clients, TopicAdmin topics, @Nullable StoredState stored, StartRecord attempt) {
  /** Why a part's stored state cannot be trusted, or null. */
  @Nullable String doubt(JobOutline.Part part, ReadTopic source) {
    Lineage.Part old = requireNonNull(old(part.name()));
    boolean mayLackDeletes =
        part.changing()
            && readsTheSame(old, part)
            && topics.exists(source.topic())
            && topics
                .id(source.topic())
                .equals(Objects.toString(old.topicId(), topics.id(source.topic())))
            && mayLackDeletes(part.name(), source.topic());
    return mayLackDeletes
        ? "compaction may have removed deletes of %s while the job was down".formatted(part.name())
        : null;
  }

  /** A delete may go once it is old enough, and then leaves a gap in the offsets. */
  private boolean mayLackDeletes(String part, String topic) {
    Duration retention = new TopicCleanup(topics, topic).tombstoneRetention().orElse(null);
    if (retention == null) {
      return false;
    }
    StoredState state = requireNonNull(stored);
    long safeSince = Instant.now().minus(retention).toEpochMilli();
    boolean downForLong = state.taken().toEpochMilli() < safeSince;
    Map<Integer, Long> offsets = new StoredTopics(state).offsets(part);
    List<TopicPartition> partitions = topics.partitions(topic);
    Map<TopicPartition, Long> firsts = topics.earliest(partitions);
    try (TopicScan scan = new TopicScan(clients)) {
      for (Map.Entry<TopicPartition, Long> end : topics.committedEnds(partitions).entrySet()) {
        Long start = offsets.get(end.getKey().partition());
        if (start == null || start < firsts.getOrDefault(end.getKey(), 0L)) {
          continue;
        }
        // A job that lags has not read records that are older than its checkpoint.
        AtomicLong stamp = new AtomicLong(Long.MAX_VALUE);
        scan.read(
            end.getKey(), start, end.getValue(), record -> stamp.getAndSet(record.timestamp()) < 0);
        if (downForLong || stamp.get() < safeSince) {
          AtomicLong next = new AtomicLong(start);
          scan.read(
              end.getKey(),
              start,
              end.getValue(),
              record -> next.compareAndSet(record.offset(), record.offset() + 1));
          if (next.get() < end.getValue()) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /** What a part's topic holds now, and where the part begins if it starts over. */
  TopicExtent look(JobOutline.Part part, ReadTopic source, EditAnalysis edits) {
    String name = part.name();
    Lineage.Part old = old(name);
    boolean startsOver = edits.verdict(name).fate().startsOver();
    try {
      TopicExtent extent =
          TopicExtent.of(topics, source.topic(), startsOver ? source.start() : null, source.zone());
      if (old != null && readsTheSame(old, part)) {
        if (old.topicId() != null && !old.topicId().equals(extent.id())) {
          throw LostInput.replaced(name, source.topic());
        }
        boolean needsAll =
            edits.resendsInFull(name) || (edits.resends(name) && mayLackNewest(source.topic()));
        if (startsOver || (needsAll && !source.expires())) {
          requireHistory(name, source.topic(), old.firsts(), extent.firsts());
        }
      }
      return startsOver && "latest".equals(source.start()) ? asAttempted(part, extent) : extent;
    } catch (UserException e) {
      throw e.at(part.place());
    }
  }

  /** Whether retention may have reached the rows that still waited in a step at the checkpoint. */
  private boolean mayLackNewest(String topic) {
    long down = Duration.between(requireNonNull(stored).taken(), Instant.now()).toMillis();
    return topics.exists(topic)
        && topics
            .setting(topic, TopicConfig.RETENTION_MS_CONFIG)
            .map(Long::parseLong)
            .filter(retention -> retention >= 0 && down > retention / 2)
            .isPresent();
  }

  /** The end of a topic is looked for once, also if the job is killed before any checkpoint. */
  private TopicExtent asAttempted(JobOutline.Part part, TopicExtent extent) {
    Lineage.Part tried = attempt.parts().get(part.name());
    if (tried == null
        || !readsTheSame(tried, part)
        || (tried.topicId() != null && !tried.topicId().equals(extent.id()))) {
      return extent;
    }
    List<Long> firsts =
        IntStream.range(0, extent.firsts().size())
            .mapToObj(partition -> offset(tried.firsts(), partition))
            .toList();
    return new TopicExtent(extent.id(), firsts, extent.ends());
  }

  private static boolean readsTheSame(Lineage.Part old, JobOutline.Part part) {
    return Stream.of("topic", "start")
        .allMatch(
            aspect -> Objects.equals(old.definition().get(aspect), part.definition().get(aspect)));
  }

  private Lineage.@Nullable Part old(String part) {
    return stored == null ? null : stored.lineage().parts().get(part);
  }

  private static long offset(List<Long> offsets, int partition) {
    return partition < offsets.size() ? offsets.get(partition) : 0;
  }

  private static void requireHistory(
      String table, String topic, List<Long> needed, List<Long> held) {
    for (int partition = 0; partition < held.size(); partition++) {
      long first = offset(needed, partition);
      if (held.get(partition) > first) {
        throw new UserException(
                "the restart needs the history of %s, but topic %s, partition %d no longer holds offsets %d to %d"
                    .formatted(table, topic, partition, first, held.get(partition) - 1))
            .hint(
                "undo the edit, or define the table again under a new name to use what is left, or "
                    + EditAnalysis.START_OVER);
      }
    }
  }
}

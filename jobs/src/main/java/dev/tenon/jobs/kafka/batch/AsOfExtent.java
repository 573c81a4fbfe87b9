package dev.tenon.jobs.kafka.batch;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.CompactedHistory;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicScan;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.kafka.source.TopicExtent;
import dev.tenon.schemas.UserException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** Finds the records that a topic held at a table's {@code as-of} time, if it still has them. */
record AsOfExtent(KafkaClients clients, TopicAdmin topics, KafkaTable table) {
  TopicExtent find() {
    long asOf = TopicExtent.epochMillis(requireNonNull(table.filter().asOf()), table.zone());
    List<TopicPartition> partitions = topics.partitions(table.topic());
    TopicExtent held = TopicExtent.of(topics, table.topic(), table.start(), table.zone());
    Map<TopicPartition, Long> ends = new HashMap<>();
    topics
        .ends(partitions)
        .forEach(
            (partition, last) -> {
              long first = held.firsts().get(partition.partition());
              long committed = held.ends().get(partition.partition());
              long end = firstAfter(asOf, partition, committed, last);
              requireRetained(partition, first, end, last);
              requireUncompacted(partition, first, end, committed);
              ends.put(partition, end);
            });
    return held.endingAt(ends);
  }

  /** May lie beyond an open transaction, for which the reader then waits. */
  private long firstAfter(long asOf, TopicPartition partition, long committed, long last) {
    OffsetSpec later = OffsetSpec.forTimestamp(Math.max(0, asOf + 1));
    long found =
        topics
            .await(
                "list offsets",
                topics.admin().listOffsets(Map.of(partition, later)).partitionResult(partition))
            .offset();
    if (found < 0 || found >= committed) {
      return found < 0 ? last : found;
    }
    // The broker may have found an aborted record, or a marker, which has the time of its commit.
    AtomicLong end = new AtomicLong(last);
    try (TopicScan scan = new TopicScan(clients)) {
      scan.read(
          partition,
          found,
          last,
          record -> {
            end.set(record.timestamp() > asOf ? record.offset() : last);
            return record.timestamp() <= asOf;
          });
    }
    return end.get();
  }

  private void requireRetained(TopicPartition partition, long first, long end, long last) {
    boolean fromEarliest = table.start() == null || table.start().equals("earliest");
    if (fromEarliest && first > 0 && end == first && end < last) {
      throw refusal(partition, "all its records from before offset %d are gone".formatted(first))
          .hint("name a later time");
    }
  }

  /** A table with a key lacks nothing if compaction has stopped short of its time. */
  private void requireUncompacted(TopicPartition partition, long first, long end, long committed) {
    boolean keyed = !table.key().isEmpty();
    if (keyed && end >= committed) {
      return;
    }
    CompactedHistory.find(clients, topics, partition, first, committed)
        .filter(removal -> removal.firstGap() < end && (!keyed || removal.cleanedUpTo() > end))
        .ifPresent(
            removal -> {
              Instant safe = Instant.ofEpochMilli(removal.last().timestamp());
              throw refusal(partition, "compaction has removed records that it may have held then")
                  .hint(
                      keyed
                          ? "name a time from %s on".formatted(safe)
                          : "give the table a key and a time from %s on, or a start after that"
                              .formatted(safe));
            });
  }

  private UserException refusal(TopicPartition partition, String reason) {
    return new UserException(
        "cannot read topic %s, partition %d as of %s: %s"
            .formatted(partition.topic(), partition.partition(), table.filter().asOf(), reason));
  }
}

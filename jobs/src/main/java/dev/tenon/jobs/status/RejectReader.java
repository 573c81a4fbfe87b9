package dev.tenon.jobs.status;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicScan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/** Reads the committed records of a rejects topic. One thread uses an instance at a time. */
public final class RejectReader implements AutoCloseable {
  private final String topic;
  private final TopicAdmin topics;
  private final TopicScan scan;
  private final Map<TopicPartition, Long> positions = new HashMap<>();

  /** Connects to the brokers. */
  public RejectReader(KafkaClients clients, String topic) {
    this.topic = topic;
    topics = clients.connect();
    scan = new TopicScan(clients);
  }

  /** Visits all that the topic holds and no earlier call has visited, partition by partition. */
  public void read(Consumer<StoredReject> visitor) {
    readNewest(Long.MAX_VALUE, visitor);
  }

  /** Likewise, but at most so many of each partition's newest offsets. */
  public void readNewest(long offsets, Consumer<StoredReject> visitor) {
    if (!topics.exists(topic)) {
      return;
    }
    List<TopicPartition> partitions = topics.partitions(topic);
    Map<TopicPartition, Long> earliest = topics.earliest(partitions);
    Map<TopicPartition, Long> ends = topics.committedEnds(partitions);
    for (TopicPartition partition : partitions) {
      long end = ends.getOrDefault(partition, 0L);
      long start = Math.max(earliest.getOrDefault(partition, 0L), end - offsets);
      scan.read(
          partition,
          Math.max(start, positions.getOrDefault(partition, 0L)),
          end,
          record -> {
            StoredReject.of(record).ifPresent(visitor);
            return true;
          });
      positions.put(partition, end);
    }
  }

  @Override
  public void close() {
    scan.close();
    topics.close();
  }
}

package dev.tenon.jobs.kafka;

import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Reads the committed records of one partition after another, between known offsets. */
public final class TopicScan implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);

  /** Takes records for as long as it returns true. */
  public interface Visitor<E extends Exception> {
    boolean visit(ConsumerRecord<byte[], byte[]> record) throws E;
  }

  private final KafkaClients clients;
  private final Consumer<byte[], byte[]> consumer;

  public TopicScan(KafkaClients clients) {
    this.clients = clients;
    this.consumer = clients.consumer();
  }

  /** Visits the records from {@code start} up to {@code end}; true if the visitor took them all. */
  public <E extends Exception> boolean read(
      TopicPartition partition, long start, long end, Visitor<E> visitor) throws E {
    String action =
        "read topic %s, partition %d".formatted(partition.topic(), partition.partition());
    try {
      consumer.assign(List.of(partition));
      consumer.seek(partition, start);
      Instant deadline = Instant.now().plus(KafkaClients.PATIENCE);
      for (long position = start; position < end; ) {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
          if (record.offset() < end && !visitor.visit(record)) {
            return false;
          }
        }
        long reached = consumer.position(partition, KafkaClients.PATIENCE);
        if (reached > position) {
          position = reached;
          deadline = Instant.now().plus(KafkaClients.PATIENCE);
        } else if (Instant.now().isAfter(deadline)) {
          throw new UserException("cannot %s past offset %d".formatted(action, position))
              .hint(
                  "Kafka at %s does not answer, or a transaction is still open there"
                      .formatted(clients.address()));
        }
      }
      return true;
    } catch (KafkaException e) {
      throw clients.failure(action, e);
    }
  }

  /**
   * Visits a whole topic from the given offsets on, or from the earliest where those are missing or
   * gone; true if the visitor took every record.
   */
  public static <E extends Exception> boolean since(
      KafkaClients clients,
      TopicAdmin topics,
      String topic,
      Map<Integer, Long> starts,
      Visitor<E> visitor)
      throws E {
    List<TopicPartition> partitions = topics.partitions(topic);
    Map<TopicPartition, Long> from = topics.earliest(partitions);
    from.replaceAll(
        (partition, earliest) ->
            Math.max(earliest, starts.getOrDefault(partition.partition(), 0L)));
    Map<TopicPartition, Long> ends = topics.ends(partitions);
    ends.entrySet().removeIf(end -> end.getValue() <= from.getOrDefault(end.getKey(), 0L));
    if (ends.isEmpty()) {
      return true;
    }
    try (TopicScan scan = new TopicScan(clients)) {
      for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
        if (!scan.read(
            end.getKey(), from.getOrDefault(end.getKey(), 0L), end.getValue(), visitor)) {
          return false;
        }
      }
      return true;
    }
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}

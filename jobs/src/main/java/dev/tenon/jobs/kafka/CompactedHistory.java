package dev.tenon.jobs.kafka;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether compaction has removed records from a partition, which no broker tells. It
 * leaves offsets without a record, and no key twice in the stretch that it has cleaned.
 */
public final class CompactedHistory {
  /** Forgetting keys only makes the stretch that may have been cleaned seem longer. */
  private static final int KEYS_KEPT = 200_000;

  private static final int GAPS_EXAMINED = 1000;

  /**
   * What compaction has done.
   *
   * @param firstGap about where the first removed record was
   * @param cleanedUpTo an offset that compaction has not reached
   * @param last the last record before that
   */
  public record Removal(long firstGap, long cleanedUpTo, ConsumerRecord<byte[], byte[]> last) {}

  /** The offsets between two committed records, from the first of the two on. */
  private record Gap(long from, long to) {}

  private final List<Gap> gaps = new ArrayList<>();
  private final Set<ByteBuffer> keys = new HashSet<>();
  private final long start;
  private @Nullable ConsumerRecord<byte[], byte[]> last;

  private CompactedHistory(long start) {
    this.start = start;
  }

  /** Empty if no record has been removed between these offsets. */
  public static Optional<Removal> find(
      KafkaClients clients, TopicAdmin topics, TopicPartition partition, long start, long end) {
    if (new TopicCleanup(topics, partition.topic()).tombstoneRetention().isEmpty()) {
      return Optional.empty();
    }
    CompactedHistory history = new CompactedHistory(start);
    try (TopicScan scan = new TopicScan(clients)) {
      scan.read(partition, start, end, history::isNewKey);
    }
    ConsumerRecord<byte[], byte[]> last = history.last;
    if (last == null || history.gaps.isEmpty()) {
      return Optional.empty();
    }
    Properties batchByBatch = clients.consumerProperties();
    batchByBatch.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted");
    batchByBatch.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 1);
    batchByBatch.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, Integer.MAX_VALUE);
    try (Consumer<byte[], byte[]> consumer = new KafkaConsumer<>(batchByBatch)) {
      consumer.assign(List.of(partition));
      return history.gaps.stream()
          .filter(gap -> !isFilled(consumer, partition, gap))
          .findFirst()
          .map(gap -> new Removal(gap.from, last.offset() + 1, last));
    } catch (KafkaException e) {
      throw clients.failure("read topic " + partition.topic(), e);
    }
  }

  private boolean isNewKey(ConsumerRecord<byte[], byte[]> record) {
    if (keys.size() >= KEYS_KEPT) {
      keys.clear();
    }
    if (record.key() == null || !keys.add(ByteBuffer.wrap(record.key()))) {
      return false;
    }
    long expected = last == null ? start : last.offset() + 1;
    if (record.offset() > expected && gaps.size() < GAPS_EXAMINED) {
      gaps.add(new Gap(last == null ? start : last.offset(), record.offset()));
    }
    last = record;
    return true;
  }

  /**
   * Whether a gap holds only aborted records and transaction markers. A consumer never shows a
   * marker, but when it fetches one batch at a time, a marker moves it on by exactly one offset.
   */
  private static boolean isFilled(
      Consumer<byte[], byte[]> consumer, TopicPartition partition, Gap gap) {
    consumer.seek(partition, gap.from);
    Instant deadline = Instant.now().plus(KafkaClients.PATIENCE);
    for (long position = gap.from; position < gap.to; ) {
      int records = consumer.poll(Duration.ofMillis(100)).count();
      long reached = consumer.position(partition, KafkaClients.PATIENCE);
      if (reached - position > Math.max(1, records)) {
        return false;
      }
      if (reached > position) {
        deadline = Instant.now().plus(KafkaClients.PATIENCE);
      } else if (Instant.now().isAfter(deadline)) {
        throw new org.apache.kafka.common.errors.TimeoutException();
      }
      position = reached;
    }
    return true;
  }
}

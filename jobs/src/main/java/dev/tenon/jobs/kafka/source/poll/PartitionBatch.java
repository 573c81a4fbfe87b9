package dev.tenon.jobs.kafka.source.poll;

import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/**
 * One partition's part of a poll.
 *
 * @param next the offset to read next, past any transaction markers and aborted records
 * @param lag how many offsets a committed reader could read beyond that, if it is known
 */
public record PartitionBatch(
    List<ConsumerRecord<byte[], byte[]>> records, long next, OptionalLong lag) {
  /** Takes the offset that was next before the poll. */
  static PartitionBatch of(
      Consumer<byte[], byte[]> consumer,
      ConsumerRecords<byte[], byte[]> polled,
      TopicPartition partition,
      long before) {
    List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
    long next;
    try {
      next = consumer.position(partition, Duration.ZERO);
    } catch (org.apache.kafka.common.errors.TimeoutException leaderChanging) {
      next = records.isEmpty() ? before : records.get(records.size() - 1).offset() + 1;
    }
    return new PartitionBatch(records, next, consumer.currentLag(partition));
  }

  /** Nothing new, of a partition that is read to its end. */
  static PartitionBatch none(long offset) {
    return new PartitionBatch(List.of(), offset, OptionalLong.of(0));
  }

  /** Of the keys and values. */
  public long bytes() {
    long bytes = 0;
    for (ConsumerRecord<byte[], byte[]> record : records) {
      bytes += Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
    }
    return bytes;
  }
}

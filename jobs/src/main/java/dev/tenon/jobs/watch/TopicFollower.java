package dev.tenon.jobs.watch;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.Topics;
import dev.tenon.jobs.kafka.format.RecordDecoder;
import dev.tenon.jobs.kafka.format.RecordFormats;
import dev.tenon.jobs.pipeline.KafkaTable;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Reads a table's committed changes from its topic, in this process. */
public final class TopicFollower implements AutoCloseable {
  private final String topic;
  private final TableSchema schema;
  private final RecordDecoder decoder;
  private final KafkaClients clients;
  private final Consumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, Long> endsAtStart;
  private long unreadable;
  private String firstFault = "";

  /** How much of a log is read. A changing table is always read whole. */
  public enum Reach {
    WHOLE,
    NEWEST
  }

  /** Takes a change to the table. */
  public interface Visitor {
    void visit(Change.Kind kind, BinaryRowData row) throws IOException;
  }

  public TopicFollower(String name, KafkaTable table, LiveSettings settings, Reach reach) {
    topic = table.topic();
    schema = RecordFormats.schema(name, table);
    decoder = RecordFormats.decoder(table, schema, settings.schemaRegistry());
    clients = new KafkaClients(settings);
    Map<TopicPartition, Long> starts;
    try (Topics topics = clients.connect()) {
      List<TopicPartition> partitions = topics.partitions(topic);
      starts = new HashMap<>(topics.earliest(partitions));
      endsAtStart = topics.committedEnds(partitions);
    }
    if (reach == Reach.NEWEST && schema.key().isEmpty()) {
      endsAtStart.forEach(
          (partition, end) -> starts.merge(partition, end - LiveGrid.LOG_ROWS, Math::max));
    }
    consumer = clients.consumer();
    consumer.assign(starts.keySet());
    starts.forEach(consumer::seek);
  }

  public TableSchema schema() {
    return schema;
  }

  /** Shows the changes that arrive within a time. */
  public void pollFor(Duration time, Visitor visitor) throws IOException {
    long end = System.nanoTime() + time.toNanos();
    for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
      for (ConsumerRecord<byte[], byte[]> record : fetch(Duration.ofNanos(left).plusMillis(1))) {
        decode(record, visitor);
      }
    }
  }

  /** Shows the changes that the topic held when this was opened, and no later ones. */
  public void readPresent(Visitor visitor) throws IOException {
    Instant heard = Instant.now();
    for (long left = unread(); left > 0; ) {
      for (ConsumerRecord<byte[], byte[]> record : fetch(Screen.FRAME)) {
        if (record.offset()
            < endsAtStart.getOrDefault(new TopicPartition(topic, record.partition()), 0L)) {
          decode(record, visitor);
        }
      }
      long before = left;
      left = unread();
      if (left < before) {
        heard = Instant.now();
      } else if (heard.plus(KafkaClients.PATIENCE).isBefore(Instant.now())) {
        throw clients.failure("read topic " + topic, new TimeoutException());
      }
    }
  }

  /** A sentence about the records that could not be decoded, if there were any. */
  public Optional<String> faults() {
    return unreadable == 0
        ? Optional.empty()
        : Optional.of(
            "%d %s left out; %s"
                .formatted(unreadable, unreadable == 1 ? "record is" : "records are", firstFault));
  }

  private long unread() {
    return endsAtStart.entrySet().stream()
        .mapToLong(end -> Math.max(0, end.getValue() - consumer.position(end.getKey())))
        .sum();
  }

  private ConsumerRecords<byte[], byte[]> fetch(Duration wait) {
    try {
      return consumer.poll(wait);
    } catch (KafkaException e) {
      throw clients.failure("read topic " + topic, e);
    }
  }

  private void decode(ConsumerRecord<byte[], byte[]> record, Visitor visitor) throws IOException {
    List<Change> changes = new ArrayList<>(1);
    try {
      decoder.decode(record.key(), record.value(), changes::add);
    } catch (UserException e) {
      if (unreadable++ == 0) {
        firstFault =
            "topic %s, partition %d, offset %d: %s"
                .formatted(topic, record.partition(), record.offset(), e.getMessage());
      }
    }
    for (Change change : changes) {
      visitor.visit(change.kind(), Rows.wrap(change.row(), schema.width()));
    }
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}

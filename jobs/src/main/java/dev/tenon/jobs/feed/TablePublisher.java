package dev.tenon.jobs.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.jobs.kafka.format.RecordFormats;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.kafka.options.TopicTarget;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.table.data.RowData;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Sends rows to a Kafka table's topic, which is created if it is missing. */
public final class TablePublisher implements AutoCloseable {
  private final String topic;
  private final boolean debezium;
  private final TableSchema schema;
  private final RecordEncoder encoder;
  private final KafkaClients clients;
  private final Producer<byte[], byte[]> producer;
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

  public TablePublisher(String name, KafkaTable table, LiveSettings settings) {
    topic = table.topic();
    debezium = table.format() == RecordFormat.DEBEZIUM_JSON;
    schema = RecordFormats.schema(name, table);
    encoder =
        RecordFormats.encoder(
            new TopicTarget(
                name, "", topic, debezium ? RecordFormat.JSON : table.format(), table.avroSchema()),
            schema,
            settings.schemaRegistry());
    clients = new KafkaClients(settings);
    try (TopicAdmin topics = clients.connect()) {
      if (schema.key().isEmpty()) {
        topics.ensureLog(topic);
      } else {
        topics.ensureCompacted(topic);
      }
    }
    encoder.prepare();
    producer = clients.producer();
  }

  public TableSchema schema() {
    return schema;
  }

  /** Refuses a row that {@link #put} would, and sends nothing. */
  public void check(RowData row) {
    record(row);
  }

  /** Adds a row to a log, or sets a changing table's row. */
  public void put(RowData row) {
    throwFailure();
    Future<RecordMetadata> unused =
        producer.send(record(row), (written, e) -> failure.compareAndSet(null, e));
  }

  /** Waits until Kafka has every row. */
  @Override
  public void close() {
    producer.close(failure.get() == null ? KafkaClients.PATIENCE.multipliedBy(4) : Duration.ZERO);
    throwFailure();
  }

  private ProducerRecord<byte[], byte[]> record(RowData row) {
    for (int i = 0; i < schema.width(); i++) {
      if (row.isNullAt(i) && !schema.column(i).type().isNullable()) {
        throw schema
            .column(i)
            .blame(new UserException("the table " + schema.label() + " takes no null"));
      }
    }
    try {
      byte[] value = encoder.value(row);
      if (debezium) {
        value = "{\"op\":\"c\",\"after\":%s}".formatted(new String(value, UTF_8)).getBytes(UTF_8);
      }
      return new ProducerRecord<>(topic, encoder.key(row), value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void throwFailure() {
    Exception failed = failure.get();
    if (failed != null) {
      throw clients.failure("write to topic " + topic, failed);
    }
  }
}

package dev.tenon.jobs.kafka.batch;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.Topics;
import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.jobs.kafka.format.RecordFormats;
import dev.tenon.jobs.kafka.sink.OutputTopic;
import dev.tenon.jobs.kafka.sink.Receipts;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.KeyedRows;
import dev.tenon.operators.batch.Shuffle;
import dev.tenon.operators.batch.Sorting;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;

/**
 * Writes a table that ends to a topic, in order and in one transaction. A task writes it, and the
 * client commits it once the whole job has succeeded.
 */
public final class TopicExport implements AutoCloseable {
  private final Pipeline pipeline;
  private final Output.ToKafka output;
  private final Topics topics;
  private final OutputTopic topic;
  private final String transaction;
  private final boolean occupied;
  private boolean committed;

  /** Refuses a topic that holds records, unless it may be emptied. */
  public TopicExport(Pipeline pipeline, Output.ToKafka output, boolean mayReset) {
    this.pipeline = pipeline;
    this.output = output;
    KafkaClients clients = new KafkaClients(pipeline.live());
    this.topics = clients.connect();
    this.topic = new OutputTopic(clients, topics, pipeline.name(), output.topic());
    this.transaction =
        OutputTopic.transactionId(
            pipeline.name(),
            output.topic(),
            0,
            ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE));
    try {
      this.occupied = topic.isOccupied();
      if (occupied && !mayReset) {
        throw OutputTopic.occupied(output.topic());
      }
    } catch (UserException e) {
      topics.close();
      throw e;
    }
  }

  public void attach(BatchTable table) {
    RecordEncoder encoder =
        RecordFormats.encoder(output, table.schema(), pipeline.live().schemaRegistry());
    encoder.prepare();
    Sweep write =
        new Write(topic.clients(), output.topic(), transaction, occupied, table.schema(), encoder);
    String name = "write " + output.topic();
    Sorting.sweepInOneTask(
            name, Shuffle.inPlace(name, BatchInputs.of(table), (row, key) -> 0), write)
        .sinkTo(new DiscardingSink<>())
        .setParallelism(1);
  }

  /** Lets committed readers see the rows. */
  public void commit() {
    TransactionDescription written = requireNonNull(topic.describe(transaction));
    if (written.state() != TransactionState.EMPTY
        && !(written.state() == TransactionState.ONGOING && topic.commit(transaction, written))) {
      throw new UserException(
              "nothing was written to topic %s: its transaction expired or was aborted"
                  .formatted(output.topic()))
          .hint(
              "if the job took long, raise transaction.timeout.ms under kafka, and the brokers' transaction.max.timeout.ms");
    }
    committed = true;
  }

  @Override
  public void close() {
    try (topics) {
      if (!committed && topic.describe(transaction) != null) {
        topic.abort(List.of(transaction));
      }
    }
  }

  /** Runs when all rows are there, so a job that fails before has not touched the topic. */
  private record Write(
      KafkaClients clients,
      String topic,
      String transaction,
      boolean occupied,
      TableSchema schema,
      RecordEncoder encoder)
      implements Sweep {
    @Override
    public void run(KeyedRows sorted, Sweep.Task task) throws IOException {
      int partitions = prepareTopic();
      Receipts receipts = new Receipts(partitions, Map.of());
      BinaryRowData fields = new BinaryRowData(schema.width());
      try (FlinkKafkaInternalProducer<byte[], byte[]> producer =
          clients.transactionalProducer(transaction)) {
        producer.initTransactions();
        producer.beginTransaction();
        for (KeyedRow next = sorted.next(); next != null; next = sorted.next()) {
          BinaryRowData row = next.row(fields);
          byte[] key = encoder.key(row);
          // A log's rows stay in one partition, and so in order.
          receipts.send(
              producer,
              new ProducerRecord<>(
                  topic, key == null ? (Integer) 0 : null, key, encoder.value(row)));
        }
        producer.flush();
        receipts.check();
      } catch (KafkaException e) {
        throw clients.failure("write to topic " + topic, e);
      }
    }

    private int prepareTopic() {
      try (Topics topics = clients.topics()) {
        if (occupied) {
          topics.empty(topic);
        } else if (schema.key().isEmpty()) {
          topics.ensureLog(topic);
        } else {
          topics.ensureCompacted(topic);
        }
        return topics.partitions(topic).size();
      }
    }
  }
}

package dev.tenon.jobs.kafka.batch;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.connector.BatchWriter;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicCleanup;
import dev.tenon.jobs.kafka.TopicScan;
import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.jobs.kafka.format.RecordFormats;
import dev.tenon.jobs.kafka.options.TopicTarget;
import dev.tenon.jobs.kafka.sink.Acknowledgements;
import dev.tenon.jobs.kafka.sink.Message;
import dev.tenon.jobs.kafka.sink.OutputTopic;
import dev.tenon.jobs.kafka.sink.RecordDifferences;
import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.sink.TopicOutput.Course;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.block.KeyedCursor;
import dev.tenon.operators.batch.sort.Sorting;
import dev.tenon.operators.batch.sort.Sweep;
import dev.tenon.operators.batch.spill.HashPartitions;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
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
public final class TopicExport implements BatchWriter {
  private final Pipeline pipeline;
  private final TopicTarget output;
  private final TopicAdmin topics;
  private final OutputTopic topic;
  private final String transaction;
  private final boolean occupied;
  private Course course = Course.APPEND;
  private Map<Integer, Long> ends = Map.of();
  private int partitions;
  private boolean changing;
  private boolean committed;

  /** Refuses a topic that holds records, unless its rows may be replaced. */
  public TopicExport(Pipeline pipeline, TopicTarget output, boolean mayReset) {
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
      boolean exists = topics.exists(output.topic());
      if (exists) {
        topic.settle(List.of(), subtask -> true);
      }
      this.occupied = exists && topic.holdsRecordsSince(Map.of());
      if (occupied && !mayReset) {
        throw OutputTopic.occupied(output.topic());
      }
    } catch (UserException e) {
      topics.close();
      throw e;
    }
  }

  @Override
  public void attach(BatchTable table) {
    RecordEncoder encoder =
        RecordFormats.encoder(output, table.schema(), pipeline.live().schemaRegistry());
    encoder.prepare();
    changing = !table.schema().key().isEmpty();
    if (occupied) {
      chooseCourse();
    }
    if (changing && topics.exists(output.topic())) {
      new TopicCleanup(topics, output.topic()).checkCompact();
    }
    Sweep write =
        new Write(
            topic.clients(),
            output.topic(),
            transaction,
            course,
            partitions,
            table.schema(),
            encoder);
    new Sorting("write " + output.topic(), table.schema(), write)
        .inOneTask(table)
        .sinkTo(new DiscardingSink<>())
        .setParallelism(1);
  }

  private void chooseCourse() {
    partitions = changing ? topic.keyPartitions().orElse(0) : 0;
    course = partitions > 0 ? Course.RECONCILE : Course.TRUNCATE;
    if (course == Course.TRUNCATE) {
      new TopicCleanup(topics, output.topic()).checkTruncate();
      ends = topic.ends();
    }
  }

  @Override
  public boolean mayFailToCommit() {
    return true;
  }

  /** Lets committed readers see the rows, and then drops those of a log that they replace. */
  @Override
  public boolean commit() {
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
    if (course == Course.TRUNCATE) {
      topic.truncate(ends, changing ? TopicOutput.Kind.CHANGING : TopicOutput.Kind.LOG);
    }
    return true;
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
      Course course,
      int keyPartitions,
      TableSchema schema,
      RecordEncoder encoder)
      implements Sweep {
    @Override
    public void run(List<KeyedBatches> sorted, Sweep.Task task) throws IOException {
      try (TopicAdmin topics = clients.topics();
          FlinkKafkaInternalProducer<byte[], byte[]> producer =
              clients.transactionalProducer(transaction);
          HashPartitions<Message> both = new HashPartitions<>(new Message.Serializer())) {
        prepare(topics);
        int partitions = keyPartitions > 0 ? keyPartitions : topics.partitions(topic).size();
        Acknowledgements receipts = new Acknowledgements(partitions, Map.of());
        // A log's rows stay in one partition, and so in order.
        Consumer<Message> send =
            message ->
                receipts.send(
                    producer,
                    new ProducerRecord<>(
                        topic,
                        message.key() == null
                            ? 0
                            : TopicOutput.partition(message.key(), partitions),
                        message.key(),
                        message.value()));
        producer.initTransactions();
        producer.beginTransaction();
        for (KeyedCursor rows = new KeyedCursor(sorted.get(0)); rows.next(); ) {
          BinaryRowData row = rows.row();
          Message message = new Message(encoder.key(row), encoder.value(row));
          if (course == Course.RECONCILE) {
            both.add(requireNonNull(message.key()), message);
          } else {
            send.accept(message);
          }
        }
        if (course == Course.RECONCILE) {
          reconcile(topics, both, send);
        }
        producer.flush();
        receipts.check();
      } catch (KafkaException e) {
        throw clients.failure("write to topic " + topic, e);
      }
    }

    private void reconcile(TopicAdmin topics, HashPartitions<Message> both, Consumer<Message> send)
        throws IOException {
      TopicScan.since(
          clients,
          topics,
          topic,
          Map.of(),
          record -> {
            if (record.key() != null) {
              both.add(record.key(), new Message(record.key(), record.value(), true));
            }
            return true;
          });
      for (int partition = 0; partition < HashPartitions.COUNT; partition++) {
        RecordDifferences differences = new RecordDifferences();
        both.read(partition, differences::add);
        differences.forEach(send);
      }
    }

    private void prepare(TopicAdmin topics) {
      TopicCleanup cleanup = new TopicCleanup(topics, topic);
      if (!schema.key().isEmpty()) {
        topics.ensureCompacted(topic);
        cleanup.compact();
      } else if (course == Course.TRUNCATE) {
        cleanup.allowTruncation();
      } else {
        topics.ensureLog(topic);
      }
    }
  }
}

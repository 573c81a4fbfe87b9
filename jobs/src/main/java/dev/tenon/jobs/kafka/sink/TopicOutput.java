package dev.tenon.jobs.kafka.sink;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.jobs.kafka.format.RejectFormat;
import dev.tenon.jobs.kafka.format.SessionFormat;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.session.SessionRow;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A topic that a live job writes.
 *
 * @param born the generation since which it has been written without a break
 * @param partitions how many partitions the keys are spread over. It never changes, so that a key
 *     stays in one partition when the topic grows
 * @param recordLimit the most bytes that a record may have
 */
public record TopicOutput(
    KafkaClients clients,
    String pipeline,
    String topic,
    Kind kind,
    LiveSettings.Delivery delivery,
    int born,
    int partitions,
    int recordLimit,
    Opening opening)
    implements Serializable {

  /** What the topic holds, which decides what a lost transaction means. */
  public enum Kind {
    CHANGING,
    LOG,
    REJECTS
  }

  /** What becomes of the records that the topic holds when a writer is born. */
  public enum Course {
    /** They stay, and the table's rows follow them. */
    APPEND,
    TRUNCATE,
    /** They are compared with the table's rows, and only the differences are written. */
    RECONCILE
  }

  /**
   * How a writer takes the topic over. All that changes the topic is left to the job, since a
   * cluster may plan it again beside the running one.
   *
   * @param ends by partition, where the topic ended when the job was planned
   * @param promised the transactions that the checkpoint of an earlier writer promised to commit
   */
  public record Opening(Course course, Map<Integer, Long> ends, List<Transaction> promised)
      implements Serializable {}

  /** The uid of a topic's writer. A new birth starts without state. */
  public static String uid(String topic, int born) {
    return "output/" + topic + "/" + born;
  }

  /** The uid of the {@link Reconciler} ahead of a writer, while it has one. */
  public static String reconcilerUid(String topic, int born) {
    return uid(topic, born) + "/reconcile";
  }

  /** Writes a table's rows, and returns those that the topic cannot take. */
  public DataStream<Reject> write(LiveTable table, RecordEncoder encoder) {
    return write(
        table.name(), table.changes(), new EncodeRows(this, table.name(), table.schema(), encoder));
  }

  /**
   * Writes sessions' rows, and returns those that the topic cannot take as rejects of {@code
   * table}.
   */
  public DataStream<Reject> write(String table, DataStream<SessionRow> rows, SessionFormat format) {
    return write(table, rows, new EncodeSessionRows(this, table, format));
  }

  /** Counts, logs and writes rejects. */
  public void write(DataStream<Reject> rejects, RejectFormat format) {
    write(null, rejects, new EncodeRejects(clients, topic, format, recordLimit));
  }

  private <T> DataStream<Reject> write(
      @Nullable String table, DataStream<T> rows, ProcessFunction<T, Message> encode) {
    SingleOutputStreamOperator<Message> encoded =
        step().chain("encode", rows, rows.process(encode, Message.TYPE));
    boolean mirrored = kind == Kind.CHANGING && delivery == LiveSettings.Delivery.AT_LEAST_ONCE;
    DataStream<Message> messages = encoded;
    if (reconciles()) {
      messages =
          step()
              .chain(
                  "read",
                  encoded,
                  encoded.transform("read", Message.TYPE, new OutputReadBack(this)))
              .keyBy(Reconciler::bucket, Types.INT)
              .transform("reconcile " + topic, Message.TYPE, new Reconciler(mirrored))
              .uid(reconcilerUid(topic, born));
    }
    String name = "write " + topic;
    SingleOutputStreamOperator<Void> written =
        mirrored
            ? messages
                .keyBy(message -> Message.identity(message.key()), Types.STRING)
                .transform(name, Types.VOID, new MirroringWriter(this, table))
            : messages.transform(name, Types.VOID, new TopicWriter(this, table));
    written
        .uid(uid(topic, born))
        .getTransformation()
        .setParallelism(messages.getParallelism(), false);
    return encoded.getSideOutput(Reject.TAG);
  }

  LiveStep step() {
    return LiveStep.named(uid(topic, born)).bornIn(born);
  }

  boolean reconciles() {
    return opening.course() == Course.RECONCILE;
  }

  /** Passes on the end of the table's load, if anything waits for it. */
  void loaded(Collector<Message> out) {
    if (reconciles()) {
      out.collect(Message.LOADED);
    }
  }

  /** The record, unless it is too large for the topic. */
  Message fitting(byte @Nullable [] key, byte @Nullable [] value) {
    Message message = new Message(key, value);
    if (message.size() > recordLimit) {
      throw new UserException(
          "the record has %d bytes, and the topic takes %d".formatted(message.size(), recordLimit));
    }
    return message;
  }

  /** The reason of a reject for a row that cannot be written. */
  String refusal(UserException cause) {
    return "cannot write it to topic %s: %s".formatted(topic, cause.getMessage());
  }

  /** A key goes where Kafka's own producers put it; a subtask's other records stay together. */
  ProducerRecord<byte[], byte[]> record(Message message, int subtask) {
    return new ProducerRecord<>(
        topic,
        message.key() == null ? subtask % partitions : partition(message.key(), partitions),
        message.key(),
        message.value());
  }

  public static int partition(byte[] key, int partitions) {
    return org.apache.kafka.common.utils.Utils.toPositive(
            org.apache.kafka.common.utils.Utils.murmur2(key))
        % partitions;
  }
}

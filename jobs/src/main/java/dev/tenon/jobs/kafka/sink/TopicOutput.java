package dev.tenon.jobs.kafka.sink;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.jobs.kafka.format.RejectFormat;
import dev.tenon.jobs.kafka.format.SessionFormat;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.session.SessionRow;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A topic that a live job writes.
 *
 * @param born the generation since which it has been written without a break
 * @param partitions how many partitions the keys are spread over. It never changes, so that a key
 *     stays in one partition when the topic grows
 * @param recordLimit the most bytes that a record may have
 * @param sound for each partition, the offset before which it is known to be right, for a writer
 *     that starts without state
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
    Map<Integer, Long> sound)
    implements Serializable {

  /** What the topic holds, which decides what a lost transaction means. */
  public enum Kind {
    CHANGING,
    LOG,
    REJECTS
  }

  /** The uid of a topic's writer. A new birth starts without state. */
  public static String uid(String topic, int born) {
    return "output/" + topic + "/" + born;
  }

  /** Writes a table's rows, and returns those that the topic cannot take. */
  public DataStream<Reject> write(LiveTable table, RecordEncoder encoder) {
    return write(table.changes(), new EncodeRows(this, table.name(), table.schema(), encoder));
  }

  /**
   * Writes sessions' rows, and returns those that the topic cannot take as rejects of {@code
   * table}.
   */
  public DataStream<Reject> write(String table, DataStream<SessionRow> rows, SessionFormat format) {
    return write(rows, new EncodeSessionRows(this, table, format));
  }

  /** Counts, logs and writes rejects. */
  public void write(DataStream<Reject> rejects, RejectFormat format) {
    write(rejects, new EncodeRejects(topic, format, recordLimit));
  }

  private <T> DataStream<Reject> write(DataStream<T> rows, ProcessFunction<T, Message> encode) {
    LiveStep step = new LiveStep(uid(topic, born), born, born);
    SingleOutputStreamOperator<Message> messages =
        step.chain("encode", rows, rows.process(encode, Message.TYPE));
    String name = "write " + topic;
    SingleOutputStreamOperator<Void> written =
        kind == Kind.CHANGING && delivery == LiveSettings.Delivery.AT_LEAST_ONCE
            ? messages
                .keyBy(message -> Message.identity(message.key()), Types.STRING)
                .transform(name, Types.VOID, new MirroringWriter(this))
            : messages.transform(name, Types.VOID, new TopicWriter(this));
    written.uid(step.name()).getTransformation().setParallelism(messages.getParallelism(), false);
    return messages.getSideOutput(Reject.TAG);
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

  /** Whether a change is news or the history that this output was added for. */
  boolean takes(Change change) {
    return change.kind() != Change.Kind.LOADED && new LiveStep(topic, born, born).takes(change);
  }

  /** A key goes where Kafka's own producers put it; a subtask's other records stay together. */
  ProducerRecord<byte[], byte[]> record(Message message, int subtask) {
    return new ProducerRecord<>(
        topic,
        message.key() == null ? subtask % partitions : partition(message.key(), partitions),
        message.key(),
        message.value());
  }

  static int partition(byte[] key, int partitions) {
    return org.apache.kafka.common.utils.Utils.toPositive(
            org.apache.kafka.common.utils.Utils.murmur2(key))
        % partitions;
  }
}

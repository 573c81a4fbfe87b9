package dev.tenon.jobs.kafka.sink;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicScan;
import dev.tenon.jobs.kafka.Topics;
import dev.tenon.schemas.UserException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * What earlier runs of a pipeline left in one of its output topics, and the means to put it right.
 */
public record OutputTopic(KafkaClients clients, Topics topics, String pipeline, String topic) {

  /** The refusal to write, with no state, to a topic that holds committed records. */
  public static UserException occupied(String topic) {
    return new UserException(
            "topic %s holds records already, and no stored state accounts for them"
                .formatted(topic))
        .hint("write to another topic, or let --reset-outputs empty this one");
  }

  /** Ids are few and stay the same from run to run, since brokers remember each for a week. */
  public static String transactionId(String pipeline, String topic, int subtask, int slot) {
    return prefix(pipeline, topic) + subtask + "/" + slot;
  }

  private static String prefix(String pipeline, String topic) {
    return "tenon/" + pipeline + "/" + topic + "/";
  }

  /**
   * Commits the transactions that a checkpoint promised and aborts all others.
   *
   * @param subtasks whose transactions to settle
   * @return those that were promised and are lost
   */
  public List<Transaction> settle(List<Transaction> promised, IntPredicate subtasks) {
    List<Transaction> doubtful =
        promised.stream()
            .filter(transaction -> owns(transaction.id(), subtasks) && !commit(transaction))
            .toList();
    ListTransactionsOptions ongoing =
        new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
    List<String> open =
        topics.await("list transactions", topics.admin().listTransactions(ongoing).all()).stream()
            .map(TransactionListing::transactionalId)
            .filter(id -> owns(id, subtasks))
            .toList();
    if (!open.isEmpty()) {
      abort(open);
    }
    return doubtful.stream().filter(this::isMissing).toList();
  }

  /**
   * Aborts what the pipeline left open in the topic, and says whether it holds committed records.
   */
  public boolean isOccupied() {
    if (!topics.exists(topic)) {
      return false;
    }
    settle(List.of(), subtask -> true);
    return holdsRecordsSince(Map.of());
  }

  /** Whether a committed reader finds any record from these offsets on. */
  public boolean holdsRecordsSince(Map<Integer, Long> offsets) {
    return !TopicScan.since(clients, topics, topic, offsets, record -> false);
  }

  /** The last value of each key that has a record from these offsets on, by its identity. */
  public Map<String, Message> rowsSince(Map<Integer, Long> offsets) {
    Map<String, Message> rows = new HashMap<>();
    TopicScan.since(
        clients,
        topics,
        topic,
        offsets,
        record -> {
          if (record.key() != null) {
            rows.put(Message.identity(record.key()), new Message(record.key(), record.value()));
          }
          return true;
        });
    return rows;
  }

  /** Writes a delete for each key, given by its identity. */
  public void delete(Collection<String> keys, int partitions) {
    if (keys.isEmpty()) {
      return;
    }
    Receipts receipts = new Receipts(partitions, Map.of());
    try (Producer<byte[], byte[]> producer = clients.producer()) {
      for (String identity : keys) {
        byte[] key = Message.keyOf(identity);
        receipts.send(
            producer,
            new ProducerRecord<>(topic, TopicOutput.partition(key, partitions), key, null));
      }
      producer.flush();
      receipts.check();
    } catch (KafkaException e) {
      throw clients.failure("write to topic " + topic, e);
    }
  }

  /** The offset after each partition's last record. */
  public Map<Integer, Long> ends() {
    Map<Integer, Long> ends = new HashMap<>();
    topics
        .ends(topics.partitions(topic))
        .forEach((partition, end) -> ends.put(partition.partition(), end));
    return ends;
  }

  private boolean owns(String id, IntPredicate subtasks) {
    Matcher parts =
        Pattern.compile(Pattern.quote(prefix(pipeline, topic)) + "(\\d{1,5})/\\d+").matcher(id);
    return parts.matches() && subtasks.test(Integer.parseInt(parts.group(1)));
  }

  /** False if only the topic can tell. An id is used again only after a commit, so any counts. */
  private boolean commit(Transaction promised) {
    TransactionDescription now = describe(promised.id());
    if (now == null) {
      return false;
    }
    if (now.state() != TransactionState.ONGOING) {
      return now.state() == TransactionState.PREPARE_COMMIT
          || now.state() == TransactionState.COMPLETE_COMMIT;
    }
    return now.producerId() == promised.producerId()
        && now.producerEpoch() == promised.epoch()
        && commit(promised.id(), now);
  }

  /** Commits a transaction that another producer left open; false if it has just expired. */
  public boolean commit(String id, TransactionDescription open) {
    try (FlinkKafkaInternalProducer<byte[], byte[]> producer = clients.transactionalProducer(id)) {
      producer.resumeTransaction(open.producerId(), (short) open.producerEpoch());
      producer.commitTransaction();
      return true;
    } catch (ProducerFencedException | InvalidTxnStateException expired) {
      return false;
    } catch (KafkaException e) {
      throw clients.failure("commit a transaction on topic " + topic, e);
    }
  }

  public void abort(List<String> ids) {
    topics.await("abort open transactions", topics.admin().fenceProducers(ids).all());
  }

  /** The last transaction with an id; null if the brokers do not know the id. */
  public @Nullable TransactionDescription describe(String id) {
    try {
      return topics.await(
          "look up a transaction",
          topics.admin().describeTransactions(List.of(id)).description(id));
    } catch (UserException e) {
      if (e.getCause() instanceof TransactionalIdNotFoundException) {
        return null;
      }
      throw e;
    }
  }

  /** A record that retention has removed would be gone either way. */
  private boolean isMissing(Transaction transaction) {
    TopicPartition partition = new TopicPartition(topic, transaction.partition());
    if (topics.earliest(List.of(partition)).getOrDefault(partition, 0L) > transaction.offset()) {
      return false;
    }
    try (TopicScan scan = new TopicScan(clients)) {
      return scan.read(
          partition, transaction.offset(), transaction.offset() + 1, committed -> false);
    }
  }
}

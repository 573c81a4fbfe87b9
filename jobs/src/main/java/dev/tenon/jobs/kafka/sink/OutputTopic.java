package dev.tenon.jobs.kafka.sink;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicCleanup;
import dev.tenon.jobs.kafka.TopicScan;
import dev.tenon.schemas.UserException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * What earlier runs of a pipeline left in one of its output topics, and the means to put it right.
 */
public record OutputTopic(KafkaClients clients, TopicAdmin topics, String pipeline, String topic) {
  private static final int SAMPLE_RECORDS = 500;

  /** The refusal to write, with no state, to a topic that holds committed records. */
  public static UserException occupied(String topic) {
    return new UserException(
            "topic %s holds records already, and no stored state accounts for them"
                .formatted(topic))
        .hint("write to another topic, or let --reset-outputs replace this one's rows");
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

  /** Those of a checkpoint's transactions that can no longer be committed. Changes nothing. */
  public List<Transaction> lost(List<Transaction> promised) {
    return promised.stream()
        .filter(transaction -> !isAlive(transaction, describe(transaction.id())))
        .filter(transaction -> isPastOpenTransaction(transaction) || isMissing(transaction))
        .toList();
  }

  /** A committed one whose id has been used again is older than any that is open. */
  private boolean isPastOpenTransaction(Transaction transaction) {
    TopicPartition partition = new TopicPartition(topic, transaction.partition());
    return topics.committedEnds(List.of(partition)).getOrDefault(partition, 0L)
        <= transaction.offset();
  }

  /** Whether a committed reader finds any record from these offsets on, without waiting. */
  public boolean holdsRecordsSince(Map<Integer, Long> offsets) {
    return !sample(offsets, 1).isEmpty();
  }

  /**
   * How many partitions the topic had when its keys were placed, by its first records. Empty if
   * they have no keys, or are not where Kafka's producers put them.
   */
  public OptionalInt keyPartitions() {
    List<Placed> sample = sample(Map.of(), SAMPLE_RECORDS);
    return IntStream.iterate(
            topics.partitions(topic).size(), count -> count > 0, count -> count - 1)
        .filter(count -> sample.stream().allMatch(record -> record.fits(count)))
        .findFirst();
  }

  private record Placed(byte @Nullable [] key, int partition) {
    boolean fits(int partitions) {
      return key != null && TopicOutput.partition(key, partitions) == partition;
    }
  }

  /** The first few committed records of each partition. */
  private List<Placed> sample(Map<Integer, Long> offsets, int most) {
    List<TopicPartition> partitions = topics.partitions(topic);
    Map<TopicPartition, Long> firsts = topics.earliest(partitions);
    firsts.replaceAll((p, first) -> Math.max(first, offsets.getOrDefault(p.partition(), 0L)));
    Map<TopicPartition, Long> ends = topics.committedEnds(partitions);
    firsts.entrySet().removeIf(first -> first.getValue() >= ends.getOrDefault(first.getKey(), 0L));
    List<Placed> found = new ArrayList<>();
    if (!firsts.isEmpty()) {
      try (TopicScan scan = new TopicScan(clients)) {
        firsts.forEach(
            (partition, first) -> {
              int enough = found.size() + most;
              scan.read(
                  partition,
                  first,
                  ends.getOrDefault(partition, 0L),
                  record ->
                      found.add(new Placed(record.key(), record.partition()))
                          && found.size() < enough);
            });
      }
    }
    return found;
  }

  /** Whether the topic holds anything at all, be it only an open or aborted transaction. */
  public boolean isUsed() {
    List<TopicPartition> partitions = topics.partitions(topic);
    return !topics.earliest(partitions).equals(topics.ends(partitions));
  }

  /** Drops the records before some offsets, and leaves the topic fit for a kind of table. */
  public void truncate(Map<Integer, Long> ends, TopicOutput.Kind kind) {
    TopicCleanup cleanup = new TopicCleanup(topics, topic);
    cleanup.truncate(ends);
    if (kind == TopicOutput.Kind.CHANGING) {
      cleanup.compact();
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

  /** False if only the topic can tell. */
  private boolean commit(Transaction promised) {
    TransactionDescription now = describe(promised.id());
    return now != null
        && isAlive(promised, now)
        && (now.state() != TransactionState.ONGOING || commit(promised.id(), now));
  }

  /** Whether it is open or committed. An id is used again only after a commit, so any counts. */
  private static boolean isAlive(Transaction promised, @Nullable TransactionDescription now) {
    if (now == null) {
      return false;
    }
    return now.state() == TransactionState.ONGOING
        ? now.producerId() == promised.producerId() && now.producerEpoch() == promised.epoch()
        : now.state() == TransactionState.PREPARE_COMMIT
            || now.state() == TransactionState.COMPLETE_COMMIT;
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

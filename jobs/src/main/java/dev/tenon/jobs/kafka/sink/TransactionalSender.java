package dev.tenon.jobs.kafka.sink;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.memory.HeapBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Sends each checkpoint's records in a transaction, and commits that when the checkpoint is
 * complete. A commit that fails fails the task.
 *
 * <p>A transactional id rests until no checkpoint that could be restored names it. Otherwise a
 * restore could take a later, unfinished transaction for the one that it must commit.
 */
final class TransactionalSender implements Sender {
  private static final Duration TIME_TO_ABORT = Duration.ofSeconds(2);

  private final TopicOutput output;
  private final int subtask;
  private final Acknowledgements receipts;
  private final Set<String> restored;
  private final List<Slot> slots = new ArrayList<>();

  private long completed = -1;
  private @Nullable Slot open;
  private long records;
  private long begun;

  /** One transactional id. */
  private static final class Slot {
    final String id;
    @Nullable FlinkKafkaInternalProducer<byte[], byte[]> producer;
    @Nullable Transaction pending;
    long preparedBy;
    long lastNamedBy = Long.MIN_VALUE;

    Slot(String id) {
      this.id = id;
    }
  }

  TransactionalSender(
      TopicOutput output, int subtask, Acknowledgements receipts, List<Transaction> restored) {
    this.output = output;
    this.subtask = subtask;
    this.receipts = receipts;
    this.restored =
        restored.stream().map(Transaction::id).collect(Collectors.toCollection(HashSet::new));
  }

  @Override
  public void send(ProducerRecord<byte[], byte[]> record) {
    if (open == null) {
      open = begin();
    }
    receipts.send(requireNonNull(open.producer), record);
    records++;
  }

  private Slot begin() {
    Slot slot = freeSlot();
    if (slot.producer == null) {
      // A producer keeps a batch for each partition, and a process may have hundreds of producers.
      long room = Math.min(HeapBudget.part(1024) / output.partitions(), output.recordLimit());
      slot.producer = output.clients().transactionalProducer(slot.id, room);
      slot.producer.initTransactions();
    }
    slot.producer.beginTransaction();
    records = 0;
    begun = System.currentTimeMillis();
    return slot;
  }

  private Slot freeSlot() {
    for (int i = 0; ; i++) {
      if (i == slots.size()) {
        slots.add(
            new Slot(OutputTopic.transactionId(output.pipeline(), output.topic(), subtask, i)));
      }
      Slot slot = slots.get(i);
      if (slot.pending == null && slot.lastNamedBy < completed && !restored.contains(slot.id)) {
        return slot;
      }
    }
  }

  @Override
  public List<Transaction> prepare(long checkpoint) {
    if (open != null) {
      FlinkKafkaInternalProducer<byte[], byte[]> producer = requireNonNull(open.producer);
      producer.flush();
      receipts.check();
      RecordMetadata last = receipts.last();
      open.pending =
          new Transaction(
              open.id,
              producer.getProducerId(),
              producer.getEpoch(),
              records,
              last.partition(),
              last.offset(),
              begun);
      open.preparedBy = checkpoint;
      open = null;
    }
    List<Transaction> pending = new ArrayList<>();
    for (Slot slot : slots) {
      if (slot.pending != null) {
        pending.add(slot.pending);
        slot.lastNamedBy = checkpoint;
      }
    }
    return pending;
  }

  @Override
  public void completed(long checkpoint) {
    completed = Math.max(completed, checkpoint);
    restored.clear();
    List<Slot> due =
        slots.stream()
            .filter(slot -> slot.pending != null && slot.preparedBy <= checkpoint)
            .sorted(Comparator.comparingLong(slot -> slot.preparedBy))
            .toList();
    for (Slot slot : due) {
      requireNonNull(slot.producer).commitTransaction();
      slot.pending = null;
    }
  }

  /** A producer that is given time aborts its transaction, which only the open one may do. */
  @Override
  public void close() {
    for (Slot slot : slots) {
      if (slot.producer != null && slot != open) {
        slot.producer.close(Duration.ZERO);
      }
    }
    if (open != null) {
      requireNonNull(open.producer).close(TIME_TO_ABORT);
    }
  }
}

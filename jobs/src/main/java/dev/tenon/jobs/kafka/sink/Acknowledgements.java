package dev.tenon.jobs.kafka.sink;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Collects the broker's answers to sent records, which arrive on a producer's own thread. */
public final class Acknowledgements implements Callback {
  private final AtomicLongArray written;
  private volatile @Nullable RecordMetadata last;
  private volatile @Nullable Exception failure;

  /** Starts from offsets that were written before, by partition. */
  public Acknowledgements(int partitions, Map<Integer, Long> before) {
    written = new AtomicLongArray(partitions);
    for (int partition = 0; partition < partitions; partition++) {
      written.set(partition, before.getOrDefault(partition, 0L));
    }
  }

  @Override
  public void onCompletion(RecordMetadata record, @Nullable Exception error) {
    if (error == null) {
      // A batch that was sent twice is acknowledged without its offsets.
      if (record.hasOffset()) {
        written.lazySet(record.partition(), record.offset() + 1);
        last = record;
      }
    } else if (failure == null) {
      failure = error;
    }
  }

  /** Sends a record, unless an earlier one has failed. */
  @SuppressWarnings("FutureReturnValueIgnored") // the callback gets the result
  public void send(Producer<byte[], byte[]> producer, ProducerRecord<byte[], byte[]> record) {
    check();
    producer.send(record, this);
  }

  /** Throws if any record was not written. */
  public void check() {
    Exception error = failure;
    if (error != null) {
      throw new KafkaException(error.getMessage(), error);
    }
  }

  RecordMetadata last() {
    return requireNonNull(last);
  }

  /** The offset after the last record written to each partition. */
  Map<Integer, Long> written() {
    Map<Integer, Long> offsets = new HashMap<>();
    for (int partition = 0; partition < written.length(); partition++) {
      offsets.put(partition, written.get(partition));
    }
    return offsets;
  }
}

package dev.tenon.jobs.kafka.sink;

import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/** How one subtask's records reach a topic. Any method may throw a {@link KafkaException}. */
interface Sender extends AutoCloseable {
  void send(ProducerRecord<byte[], byte[]> record);

  /** Waits until the broker has every record, and returns what the checkpoint must commit. */
  List<Transaction> prepare(long checkpoint);

  void completed(long checkpoint);

  @Override
  void close();
}

package dev.tenon.jobs.kafka.sink;

import dev.tenon.jobs.kafka.KafkaClients;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Sends records that readers see at once. */
final class DirectSender implements Sender {
  private final KafkaClients clients;
  private final Acknowledgements receipts;
  private @Nullable Producer<byte[], byte[]> producer;

  DirectSender(KafkaClients clients, Acknowledgements receipts) {
    this.clients = clients;
    this.receipts = receipts;
  }

  @Override
  public void send(ProducerRecord<byte[], byte[]> record) {
    if (producer == null) {
      producer = clients.producer();
    }
    receipts.send(producer, record);
  }

  @Override
  public List<Transaction> prepare(long checkpoint) {
    if (producer != null) {
      producer.flush();
    }
    receipts.check();
    return List.of();
  }

  @Override
  public void completed(long checkpoint) {
    // Nothing waits for a checkpoint.
  }

  @Override
  public void close() {
    if (producer != null) {
      producer.close(Duration.ZERO);
    }
  }
}

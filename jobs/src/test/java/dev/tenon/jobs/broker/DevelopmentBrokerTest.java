package dev.tenon.jobs.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DevelopmentBrokerTest {
  @TempDir Path directory;

  @Test
  void keepsCommittedRecordsAcrossARestart() throws Exception {
    int port;
    try (DevelopmentBroker broker = DevelopmentBroker.start(0, directory);
        KafkaProducer<String, String> producer =
            new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.address(), "transactional.id", "test"),
                new StringSerializer(),
                new StringSerializer())) {
      port = broker.port();
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>("new-topic", "kept")).get();
      producer.commitTransaction();

      assertThatThrownBy(() -> DevelopmentBroker.start(0, directory))
          .isInstanceOf(UserException.class)
          .hasMessageContaining("another broker is using " + directory);
    }

    try (DevelopmentBroker broker = DevelopmentBroker.start(port, directory);
        KafkaConsumer<String, String> consumer =
            new KafkaConsumer<>(
                Map.of(
                    "bootstrap.servers",
                    broker.address(),
                    "isolation.level",
                    "read_committed",
                    "auto.offset.reset",
                    "earliest"),
                new StringDeserializer(),
                new StringDeserializer())) {
      consumer.assign(List.of(new TopicPartition("new-topic", 0)));
      List<String> values = new ArrayList<>();
      await()
          .pollInSameThread()
          .atMost(Duration.ofSeconds(60))
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
                return !values.isEmpty();
              });
      assertThat(values).containsExactly("kept");
    }
  }

  @Test
  void refusesABusyPortByName() throws IOException {
    try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(() -> DevelopmentBroker.start(busy.getLocalPort(), directory))
          .isInstanceOf(UserException.class)
          .hasMessageContaining("cannot listen on 127.0.0.1:" + busy.getLocalPort());
    }
  }
}

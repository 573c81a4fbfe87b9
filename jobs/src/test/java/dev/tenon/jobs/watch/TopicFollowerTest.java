package dev.tenon.jobs.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.jobs.SharedBroker;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.operators.live.Change;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicFollowerTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final String topic = SharedBroker.uniqueName("followed");
  private final KafkaClients clients =
      new KafkaClients(LiveSettings.of(SharedBroker.properties(), ""));
  @TempDir Path directory;

  private static final class Seen implements TopicFollower.Visitor {
    final List<Integer> numbers = new ArrayList<>();

    @Override
    public void visit(Change.Kind kind, BinaryRowData row, long timestamp) {
      numbers.add(row.getInt(0));
    }

    @Override
    public void startOver() {
      numbers.clear();
    }
  }

  @Test
  void goesOnAfterATruncationANewPartitionAndABrokerRestart() throws IOException {
    Seen onScreen = new Seen();
    Seen inPipe = new Seen();
    try (TopicAdmin topics = clients.connect()) {
      topics.ensureLog(topic);
      send(0, 1, 2);
      try (TopicFollower newest = follow(TopicFollower.Reach.NEWEST);
          TopicFollower whole = follow(TopicFollower.Reach.WHOLE)) {
        assertThat(newest.isCaughtUp()).isFalse();
        expect(newest, onScreen, 1, 2);
        assertThat(newest.isCaughtUp()).isTrue();

        send(0, 3);
        topics.await(
            "truncate",
            topics
                .admin()
                .deleteRecords(
                    Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(2)))
                .all());
        topics.await(
            "grow",
            topics.admin().createPartitions(Map.of(topic, NewPartitions.increaseTo(2))).all());
        expect(newest, onScreen, 3);
        expect(whole, inPipe, 3);

        SharedBroker.restart();
        send(1, 4);
        expect(newest, onScreen, 3, 4);
        expect(whole, inPipe, 3, 4);
      }
    }
  }

  private TopicFollower follow(TopicFollower.Reach reach) throws IOException {
    Files.writeString(
        directory.resolve("p.yaml"),
        """
        name: followed
        kafka: {bootstrap.servers: "%s"}
        tables:
          log: {kafka: %s, format: json, columns: {n: INT}}
        """
            .formatted(SharedBroker.address(), topic));
    Pipeline pipeline = PipelineFile.read("p.yaml", directory, Map.of());
    return new TopicFollower(
        "log", (KafkaTable) pipeline.table("log").step(), pipeline.live(), reach);
  }

  private static void expect(TopicFollower follower, Seen seen, Integer... numbers) {
    await()
        .pollInSameThread()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> {
              follower.poll(Duration.ofMillis(50), seen);
              assertThat(seen.numbers).containsExactly(numbers);
            });
  }

  private void send(int partition, int... numbers) {
    try (Producer<byte[], byte[]> producer = clients.producer()) {
      for (int number : numbers) {
        byte[] value = ("{\"n\": " + number + "}").getBytes(UTF_8);
        assertThat(producer.send(new ProducerRecord<>(topic, partition, null, value)))
            .succeedsWithin(PATIENCE);
      }
    }
  }
}

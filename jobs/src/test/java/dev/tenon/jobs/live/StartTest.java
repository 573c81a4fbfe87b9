package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static dev.tenon.jobs.live.Desk.VIEW_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.kafka.TopicCleanup;
import dev.tenon.jobs.recovery.Lease;
import dev.tenon.jobs.recovery.StartOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a start finds in the state directory and in the topics. */
class StartTest {
  private static final String ORDERS_OUT =
      PRICES_AND_ORDERS + "outputs: {orders: {kafka: \"${N}.copy\"}}\n";

  private final Path folder;
  private final Desk desk;

  StartTest(@TempDir Path folder) {
    this.folder = folder;
    this.desk = new Desk(folder);
  }

  @AfterEach
  void close() throws IOException {
    desk.close();
  }

  @Test
  void latestIsLookedForOnceThoughTheJobIsKilledBeforeAnyCheckpoint() throws Exception {
    String yaml =
        """
        tables: {log: {kafka: "${N}.log", columns: {n: INT}, start: latest}}
        outputs: {log: {kafka: "${N}.copy"}}
        """;
    desk.send("log", "|{'n':0}");
    desk.define("checkpoint-every: 10min\n" + yaml);
    desk.start();
    desk.send("log", "|{'n':1}");
    desk.crash();
    desk.send("log", "|{'n':2}");

    desk.define(yaml);
    desk.start();

    desk.awaitValues("copy", "{'n':1}", "{'n':2}");
    assertThat(desk.said()).doesNotContain("resumed");
  }

  @Test
  void aDeleteThatWasCompactedAwayWhileTheJobWasDownIsNotMissed() throws Exception {
    AlterConfigOp eager =
        new AlterConfigOp(
            new ConfigEntry("log.cleaner.backoff.ms", "100"), AlterConfigOp.OpType.SET);
    desk.topics
        .admin()
        .incrementalAlterConfigs(
            Map.of(new ConfigResource(ConfigResource.Type.BROKER, ""), List.of(eager)))
        .all()
        .get();
    NewTopic orders =
        new NewTopic(desk.topic("orders"), 1, (short) 1)
            .configs(
                Map.of(
                    "cleanup.policy", "compact",
                    "delete.retention.ms", "1",
                    "segment.ms", "1",
                    "min.cleanable.dirty.ratio", "0"));
    desk.topics.admin().createTopics(List.of(orders)).all().get();
    desk.topics.awaitLeaders(orders.name());
    desk.send("orders", "1|{'id':1,'ric':'A'}", "2|{'id':2,'ric':'B'}");
    desk.define(ORDERS_OUT);
    desk.start();
    desk.awaitValues("copy", "{'id':1,'ric':'A'}", "{'id':2,'ric':'B'}");
    desk.stop();

    desk.send("orders", "1|");
    desk.await(
        () -> {
          desk.send("orders", "2|{'id':2,'ric':'B'}");
          assertThat(desk.records("orders")).noneMatch(record -> record.startsWith("1|"));
        });
    desk.start();

    desk.awaitValues("copy", "{'id':1,'ric':'A'}", "{'id':2,'ric':'B'}", "");
  }

  @Test
  void aTopicThatAConsumerMadeIsCompactedAndGetsItsExpiredRowsBack() throws Exception {
    desk.create(1, "copy");
    desk.send("orders", "1|{'id':1,'ric':'A'}");
    desk.define(ORDERS_OUT);
    desk.start();
    desk.awaitValues("copy", "{'id':1,'ric':'A'}");
    assertThat(desk.topics.setting(desk.topic("copy"), "cleanup.policy")).contains("compact");
    desk.stop();

    new TopicCleanup(desk.topics, desk.topic("copy")).truncate(Map.of(0, -1L));
    desk.start();

    desk.awaitValues("copy", "{'id':1,'ric':'A'}");
    assertThat(desk.topics.setting(desk.topic("copy"), "cleanup.policy")).contains("compact");
  }

  @Test
  void keysStayInTheirPartitionsWhenAGrownTopicIsResetAlsoAcrossAKill() throws Exception {
    desk.create(2, "copy");
    String[] rows =
        IntStream.range(0, 20).mapToObj("{'id':%d,'ric':'A'}"::formatted).toArray(String[]::new);
    IntStream.range(0, 20).forEach(id -> desk.send("orders", id + "|" + rows[id]));
    desk.define(ORDERS_OUT);
    desk.start();
    desk.awaitValues("copy", rows);
    desk.stop();
    desk.topics
        .admin()
        .createPartitions(Map.of(desk.topic("copy"), NewPartitions.increaseTo(5)))
        .all()
        .get();
    IntStream.range(0, 20).forEach(id -> desk.send("orders", id + "|"));

    desk.define("checkpoint-every: 10min\n" + ORDERS_OUT);
    desk.start(2, new StartOptions(true, true, null));
    desk.crash();
    desk.define(ORDERS_OUT);
    desk.start();

    desk.awaitRows("copy");
    assertThat(desk.records("copy")).hasSize(40);
    assertThat(desk.topics.ends(desk.topics.partitions(desk.topic("copy"))))
        .allSatisfy((partition, end) -> assertThat(end > 0).isEqualTo(partition.partition() < 2));
  }

  @Test
  void aSecondRunIsRefusedWithoutALockAndAJobEndsIfOneHasTakenItsPlace() throws Exception {
    desk.define(
        "flink: {execution.state-recovery.path: KUBERNETES_OPERATOR_LAST_STATE}\n"
            + PRICES_AND_ORDERS
            + VIEW_OUT);
    LiveJob job = desk.start();
    desk.checkpoint();
    job.detach();

    assertThatThrownBy(desk::start).hasMessageContaining("another run is using the state");

    org.apache.flink.core.fs.Path lease =
        new org.apache.flink.core.fs.Path(folder.resolve(".tenon/" + desk.name + "/lease").toUri());
    Awaitility.await()
        .atMost(Duration.ofSeconds(60))
        .until(
            () -> {
              new Lease(2, "another", false, 1).write(lease);
              return job.result().isDone();
            });
    assertThatThrownBy(() -> job.result().get())
        .hasStackTraceContaining("a later run has taken over");
  }
}

package dev.tenon.jobs.kafka.batch;

import static dev.tenon.jobs.live.Desk.PRICED_OUT;
import static dev.tenon.jobs.live.Desk.TRADES_AND_QUOTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.Workdir;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.live.Desk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A topic gives the rows of a past time whole, or not at all. */
class LostHistoryTest {
  private static final Instant NOON = Instant.parse("2024-01-02T12:00:00Z");

  private final Desk desk;
  private final Workdir shell;

  LostHistoryTest(@TempDir Path folder) {
    desk = new Desk(folder);
    shell = new Workdir(folder);
  }

  @AfterEach
  void close() throws IOException {
    desk.close();
  }

  @Test
  void historyThatCompactionHasRemovedIsRefused() throws Exception {
    AlterConfigOp soon =
        new AlterConfigOp(
            new ConfigEntry("log.cleaner.backoff.ms", "500"), AlterConfigOp.OpType.SET);
    desk.topics
        .admin()
        .incrementalAlterConfigs(
            Map.of(new ConfigResource(ConfigResource.Type.BROKER, ""), List.of(soon)))
        .all()
        .get();
    createCompacted(Map.of("segment.ms", "1", "min.cleanable.dirty.ratio", "0"));
    for (ProducerRecord<byte[], byte[]> quote :
        List.of(quote("A", 1), quote("B", 2), quote("A", 3), quote("C", 4))) {
      desk.send(List.of(quote));
    }
    desk.await(() -> assertThat(desk.records("quotes")).hasSize(3));

    assertThat(shell.refusal(asOf(2, "key: ric"))).contains("compaction has removed", "12:00:04Z");
    assertThat(shell.refusal(asOf(9, "time: ts"))).contains("compaction has removed");
    assertThat(shell.output(asOf(9, "key: ric"))).isEqualTo("ric,bid\nB,2\nA,3\nC,4\n");

    desk.send("trades", "A|{'ts':'2024-01-02T12:00:02','ric':'A','id':1}");
    String join = "tables:\n" + TRADES_AND_QUOTES + "outputs:\n" + PRICED_OUT;
    desk.define(join);
    assertThatThrownBy(desk::start)
        .hasMessageContainingAll("old rows of trades", "versions of quotes", "start: latest");
    String later = join.replace(" id: INT},", " id: INT}, start: latest,");
    desk.define(later);
    desk.start();
    desk.stop();

    // A new output is filled from the rows that the left has had since its start.
    desk.define(later.replace(".priced", ".second"));
    desk.start();
    desk.send("trades", "A|{'ts':'2024-01-02T12:00:02','ric':'A','id':2}");
    desk.stop();
    desk.define(later.replace(".priced", ".third"));
    assertThatThrownBy(desk::start).hasMessageContaining("versions of quotes");
  }

  @Test
  void transactionsNeitherHideRowsNorPassForCompaction() throws Exception {
    createCompacted(Map.of());
    try (Producer<byte[], byte[]> producer = desk.clients.transactionalProducer(desk.name)) {
      producer.initTransactions();
      for (String ric : List.of("A", "X", "B")) {
        producer.beginTransaction();
        producer.send(quote(ric, 1)).get();
        if (ric.equals("X")) {
          producer.abortTransaction();
        } else {
          producer.commitTransaction();
        }
      }
      desk.send(List.of(quote("C", 5)));
      desk.await(() -> assertThat(desk.records("quotes")).hasSize(3));
      assertThat(shell.output(asOf(2, "key: ric"))).isEqualTo("ric,bid\nA,1\nB,1\n");

      producer.beginTransaction();
      producer.send(quote("A", 6)).get();
      desk.send(List.of(quote("D", 7)));
      asOf(Integer.MAX_VALUE, "key: ric");
      TopicSnapshot snapshot =
          TopicSnapshot.open(
              "quotes",
              (KafkaTable) desk.pipeline().table("quotes").step(),
              desk.pipeline().live());
      producer.commitTransaction();
      assertThat(snapshot.report().toString()).contains("end=9");
    }
  }

  @Test
  void aTimeBeforeAllThatIsRetainedIsRefused() throws Exception {
    desk.send(List.of(quote("A", 1), quote("A", 5)));
    TopicPartition partition = new TopicPartition(desk.topic("quotes"), 0);
    desk.topics
        .admin()
        .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(1)))
        .all()
        .get();

    assertThat(shell.refusal(asOf(2, "time: ts"))).contains("before offset 1 are gone");
  }

  private void createCompacted(Map<String, String> settings) throws Exception {
    Map<String, String> all = new HashMap<>(settings);
    all.put("cleanup.policy", "compact");
    desk.topics
        .admin()
        .createTopics(List.of(new NewTopic(desk.topic("quotes"), 1, (short) 1).configs(all)))
        .all()
        .get();
    desk.topics.awaitLeaders(desk.topic("quotes"));
  }

  private ProducerRecord<byte[], byte[]> quote(String ric, int second) {
    String row = "{'ts':'2024-01-02T12:00:0%d','ric':'%s','bid':%d}".formatted(second, ric, second);
    return desk.record("quotes", 0, NOON.plusSeconds(second).toEpochMilli(), ric + "|" + row);
  }

  /** Defines an export of the quotes, and returns the command that runs it. */
  private String asOf(int second, String option) throws IOException {
    desk.define(
        """
        tables:
          quotes: {kafka: "${N}.quotes", columns: {ts: TIMESTAMP(3), ric: STRING, bid: INT}, %s, as-of: %s, select: [ric, bid]}
        outputs:
          quotes: {file: "-"}
        """
            .formatted(option, NOON.plusSeconds(second)));
    return "run pipeline.yaml";
  }
}

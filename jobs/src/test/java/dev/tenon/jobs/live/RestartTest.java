package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICED_OUT;
import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static dev.tenon.jobs.live.Desk.TRADES_AND_QUOTES;
import static dev.tenon.jobs.live.Desk.VIEW_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.tenon.jobs.recovery.StartOptions;
import dev.tenon.jobs.run.RunOptions;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestartTest {
  private static final String MATCHED =
      "  matched: {join: {left: orders, right: prices, on: ric}}\n";
  private static final String MATCHED_OUT = "  matched: {kafka: \"${N}.matched\", format: json}\n";

  private final Desk desk;

  RestartTest(@TempDir Path folder) {
    desk = new Desk(folder);
  }

  @AfterEach
  void close() throws IOException {
    desk.close();
  }

  private void runViewOnce() throws Exception {
    desk.create(3, "prices", "orders");
    desk.send("prices", "A|{'ric':'A','bid':1}");
    desk.send("orders", "1|{'id':1,'ric':'A'}", "2|{'id':2,'ric':'B'}");
    desk.define(PRICES_AND_ORDERS + VIEW_OUT);
    desk.start();
    desk.awaitRows("view", "{'id':1,'ric':'A','bid':1}", "{'id':2,'ric':'B','bid':null}");
  }

  @Test
  void addedViewsAndOutputsAreCompleteAndTheOthersSendNothingAgain() throws Exception {
    runViewOnce();
    desk.stop();

    desk.send("prices", "B|{'ric':'B','bid':2}");
    desk.define(
        PRICES_AND_ORDERS
            + MATCHED
            + "  fills: {kafka: \"${N}.fills\", format: json, columns: {fill: INT, id: INT}, key: fill}\n"
            + "  deep: {join: {left: fills, right: view, on: id}}\n"
            + VIEW_OUT
            + MATCHED_OUT
            + "  deep: {kafka: \"${N}.deep\", format: json}\n  prices: {kafka: \"${N}.copy\", format: json}\n");
    desk.send("fills", "7|{'fill':7,'id':1}");
    desk.start(3, StartOptions.RESUME);

    desk.awaitValues("matched", "{'id':1,'ric':'A','bid':1}", "{'id':2,'ric':'B','bid':2}");
    desk.awaitValues("deep", "{'fill':7,'id':1,'ric':'A','bid':1}");
    desk.awaitValues("copy", "{'ric':'A','bid':1}", "{'ric':'B','bid':2}");
    desk.crash();

    desk.send("orders", "2|");
    desk.define(PRICES_AND_ORDERS + VIEW_OUT);
    desk.start(1, StartOptions.RESUME);
    desk.awaitValues(
        "view",
        "{'id':1,'ric':'A','bid':1}",
        "{'id':2,'ric':'B','bid':null}",
        "{'id':2,'ric':'B','bid':2}",
        "");
  }

  @Test
  void aStartWithoutStateNeedsLeaveAndThenSendsOnlyTheDifferences() throws Exception {
    runViewOnce();
    assertThatThrownBy(
            () ->
                LiveRun.start(
                    desk.pipeline(), RunOptions.DEFAULT, StartOptions.RESUME, desk.terminal()))
        .hasMessageContaining("another run is using the state");
    desk.stop();

    desk.define(PRICES_AND_ORDERS.replace("how: left", "how: inner") + VIEW_OUT);
    assertThatThrownBy(() -> desk.start(2, new StartOptions(true, false, null)))
        .hasMessageContainingAll(desk.topic("view") + " holds records already", "--reset-outputs");
    assertThat(LiveRun.explain(desk.pipeline(), desk.terminal()))
        .as("a refused start keeps the state")
        .contains("  rebuild view: the how of view changed from left to inner");
    String id = desk.topics.id(desk.topic("view"));
    desk.start(2, new StartOptions(true, true, null));
    desk.awaitValues("view", "{'id':1,'ric':'A','bid':1}", "{'id':2,'ric':'B','bid':null}", "");
    assertThat(desk.topics.id(desk.topic("view"))).isEqualTo(id);
    ConfigResource view = new ConfigResource(ConfigResource.Type.TOPIC, desk.topic("view"));
    assertThat(
            desk.topics
                .admin()
                .describeConfigs(List.of(view))
                .values()
                .get(view)
                .get()
                .get("cleanup.policy")
                .value())
        .isEqualTo("compact");
  }

  @Test
  void recordsThatAreGoneNeverPassSilently() throws Exception {
    runViewOnce();
    desk.stop();
    deleteAllRecords("prices");

    desk.define(PRICES_AND_ORDERS + MATCHED + VIEW_OUT + MATCHED_OUT);
    assertThatThrownBy(desk::start)
        .hasMessageContainingAll("needs the history of prices", "no longer holds offsets 0 to 0");

    desk.send("prices", "A|{'ric':'A','bid':5}");
    deleteAllRecords("prices");
    desk.define(PRICES_AND_ORDERS + VIEW_OUT);
    LiveJob job = desk.start();
    assertThatThrownBy(() -> job.result().get(60, TimeUnit.SECONDS))
        .hasStackTraceContaining("no longer holds offset 1");
    desk.stop();

    desk.topics.admin().deleteTopics(List.of(desk.topic("orders"))).all().get();
    desk.await(() -> assertThat(desk.topics.exists(desk.topic("orders"))).isFalse());
    assertThatThrownBy(desk::start)
        .hasMessageContaining("topic " + desk.topic("orders") + " was deleted");
  }

  @Test
  void abortedRecordsAreNotReadAndAddedPartitionsAre() throws Exception {
    desk.create(1, "prices");
    desk.send("prices", "A|{'ric':'A','bid':1}", "A|{not json");
    try (Producer<byte[], byte[]> aborting = desk.clients.transactionalProducer(desk.name)) {
      aborting.initTransactions();
      aborting.beginTransaction();
      aborting.send(desk.record("prices", 0, null, "A|{'ric':'A','bid':666}")).get();
      aborting.abortTransaction();
    }
    desk.define(PRICES_AND_ORDERS + VIEW_OUT);
    desk.start();
    assertThat(desk.said()).contains("there is no topic " + desk.topic("orders"));

    desk.send("orders", "1|{'id':1,'ric':'A'}");
    desk.awaitValues("view", "{'id':1,'ric':'A','bid':1}");
    assertThat(desk.values("rejects"))
        .singleElement()
        .asString()
        .contains("'table':'prices'", "'partition':0,'offset':1", "{not json");

    desk.topics
        .admin()
        .createPartitions(Map.of(desk.topic("orders"), NewPartitions.increaseTo(2)))
        .all()
        .get();
    try (Producer<byte[], byte[]> informed = desk.clients.producer()) {
      informed.send(desk.record("orders", 1, null, "2|{'id':2,'ric':'A'}")).get();
    }
    desk.awaitValues("view", "{'id':1,'ric':'A','bid':1}", "{'id':2,'ric':'A','bid':1}");
  }

  @Test
  void anAddedAsOfJoinGetsItsHistory() throws Exception {
    desk.send(
        "quotes",
        "A|{'ts':'2024-01-02T09:00:01','ric':'A','bid':1}",
        "A|{'ts':'2024-01-02T09:00:03','ric':'A','bid':3}");
    desk.send("trades", "A|{'ts':'2024-01-02T09:00:02','ric':'A','id':1}");
    String tables = "idle-after: 200ms\ntables:\n" + TRADES_AND_QUOTES;
    desk.define(tables + "outputs:\n" + PRICED_OUT);
    desk.start();
    desk.awaitValues("priced", "{'ts':'2024-01-02T09:00:02','ric':'A','id':1,'bid':1}");
    desk.stop();

    desk.define(
        tables
            + "  next: {asof: {left: trades, right: quotes, on: ts, by: ric, direction: forward, tolerance: 1s}}\n"
            + "outputs:\n"
            + PRICED_OUT
            + "  next: {kafka: \"${N}.next\", format: json}\n");
    desk.start();
    desk.awaitValues("next", "{'ts':'2024-01-02T09:00:02','ric':'A','id':1,'bid':3}");
    desk.checkpoint();
    assertThat(desk.values("priced")).hasSize(1);
    assertThat(desk.values("rejects")).isEmpty();
  }

  private void deleteAllRecords(String suffix) throws Exception {
    Map<TopicPartition, RecordsToDelete> all = new HashMap<>();
    desk.topics
        .ends(desk.topics.partitions(desk.topic(suffix)))
        .forEach((partition, end) -> all.put(partition, RecordsToDelete.beforeOffset(end)));
    desk.topics.admin().deleteRecords(all).all().get();
  }

  @Test
  void aDeleteAfterARestartIsReadAsTheKeysBeforeItWere() throws Exception {
    // As Avro, the value is the row {id: 2}, and the key's one byte would be 25.
    desk.send("ids", "2|\u0004");
    desk.define(
        """
        tables:
          ids: {kafka: "${N}.ids", format: avro, columns: {id: INT}, key: id}
        outputs:
          ids: {kafka: "${N}.copy", format: json}
        """);
    desk.start();
    desk.awaitRows("copy", "{'id':2}");
    desk.stop();

    desk.send("ids", "2|");
    desk.start();
    desk.awaitRows("copy");
  }

  @Test
  void aRegistryRefusesASchemaBeforeAnythingIsDropped() throws Exception {
    runViewOnce();
    desk.stop();
    List<String> before = desk.records("view");
    HttpServer registry =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    registry.start();
    try {
      desk.define(
          "schema-registry: http://127.0.0.1:%d\n".formatted(registry.getAddress().getPort())
              + Desk.PRICES_AND_ORDERS
              + Desk.VIEW_OUT.replace("json", "confluent-avro"));
      assertThatThrownBy(() -> desk.start(2, new StartOptions(true, true, null)))
          .isInstanceOf(UserException.class)
          .hasMessageContaining("cannot register a schema");
    } finally {
      registry.stop(0);
    }
    assertThat(desk.records("view")).isNotEmpty().isEqualTo(before);
  }
}

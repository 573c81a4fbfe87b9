package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static dev.tenon.jobs.live.Desk.VIEW_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.kafka.TopicCleanup;
import dev.tenon.jobs.kafka.format.FakeRegistry;
import dev.tenon.jobs.recovery.StartOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a restart makes of an edited pipeline. */
class EditsTest {
  private static final StartOptions RESET = new StartOptions(false, true, null);
  private static final String TICKS =
      """
      idle-after: never
      tables:
        trades: {kafka: "${N}.trades", columns: {ts: TIMESTAMP(3), ric: STRING, id: INT}, time: ts, lateness: 0s}
        quotes: {kafka: "${N}.quotes", columns: {ts: TIMESTAMP(3), ric: STRING, bid: INT}, time: ts, lateness: 0s}
        priced: {asof: {left: trades, right: quotes, on: ts, by: ric}, select: [id, bid]}
        next: {asof: {left: trades, right: quotes, on: ts, by: ric, direction: forward, tolerance: 1min}, select: [id, bid]}
        bars: {resample: {from: quotes, on: ts, every: 10s, aggregate: {n: count(bid)}}, select: [n]}
      outputs:
        priced: {kafka: "${N}.priced"}
        next: {kafka: "${N}.next"}
        bars: {kafka: "${N}.bars"}
      """;

  private final Path folder;
  private final Desk desk;

  EditsTest(@TempDir Path folder) {
    this.folder = folder;
    this.desk = new Desk(folder);
  }

  @AfterEach
  void close() throws IOException {
    desk.close();
  }

  private void tick(String topic, int second, String ric, String rest) {
    desk.send(
        topic,
        "%s|{'ts':'2024-01-02T09:%02d:%02d','ric':'%s',%s}"
            .formatted(ric, second / 60, second % 60, ric, rest));
  }

  private void replace(String name, String text) throws IOException {
    Files.move(
        Files.writeString(folder.resolve("new"), text),
        folder.resolve(name),
        StandardCopyOption.ATOMIC_MOVE);
  }

  private List<String> explain() throws Exception {
    return LiveRun.explain(desk.pipeline(), desk.terminal()).stream().map(String::strip).toList();
  }

  @Test
  void aColumnAddedToALogReachesItsLaterRowsAndNoRowIsLostOrRepeated() throws Exception {
    desk.create(1, "trades", "quotes");
    tick("quotes", 1, "A", "'bid':1,'ask':10");
    tick("quotes", 12, "B", "'bid':2,'ask':20");
    tick("trades", 0, "A", "'id':9");
    tick("trades", 2, "A", "'id':1");
    tick("trades", 3, "B", "'id':2");
    tick("trades", 15, "A", "'id':3");
    desk.define(TICKS);
    desk.start();
    desk.awaitValues("priced", "{'id':9,'bid':null}", "{'id':1,'bid':1}", "{'id':2,'bid':null}");
    desk.awaitValues("bars", "{'n':1}");
    desk.stop();

    // Trade 3 and the second bar wait, and so do trades 1 to 3 for their next quotes. 9 is gone.
    new TopicCleanup(desk.topics, desk.topic("trades")).truncate(Map.of(0, 1L));
    desk.define(
        TICKS
            .replace("bid: INT}", "bid: INT, ask: INT}")
            .replace("[id, bid]", "[id, ask]")
            .replace("count(bid)}}, select: [n]", "count(bid), top: max(ask)}}, select: [n, top]"));
    assertThat(explain())
        .anyMatch(line -> line.startsWith("refill the state of priced"))
        .contains("go on writing topic " + desk.topic("priced"));
    tick("trades", 4, "A", "'id':4");
    desk.start(3, StartOptions.RESUME);
    tick("quotes", 16, "A", "'bid':3,'ask':30");
    tick("quotes", 300, "Z", "'bid':0");
    tick("trades", 300, "Z", "'id':0");

    desk.awaitValues(
        "priced",
        "{'id':9,'bid':null}",
        "{'id':1,'bid':1}",
        "{'id':2,'bid':null}",
        "{'id':3,'ask':10}",
        "{'id':4,'ask':10}");
    desk.awaitValues(
        "next", "{'id':9,'bid':1}", "{'id':1,'ask':30}", "{'id':2,'ask':20}", "{'id':3,'ask':30}");
    desk.awaitValues("bars", "{'n':1}", "{'n':2,'top':30}");
    desk.await(
        () -> assertThat(desk.values("rejects")).singleElement().asString().contains("late"));
    desk.stop();

    desk.define(TICKS.replace("every: 10s", "every: 20s"));
    assertThatThrownBy(desk::start)
        .hasMessageContainingAll(
            "cannot go on writing topic " + desk.topic("bars"),
            "from 10s to 20s",
            "--reset-outputs");
    String id = desk.topics.id(desk.topic("bars"));
    desk.start(2, RESET);
    desk.awaitValues("bars", "{'n':3}");
    assertThat(desk.topics.id(desk.topic("bars"))).isEqualTo(id);
    assertThat(desk.values("priced")).hasSize(5);
  }

  @Test
  void whatIsAddedToAnAsOfJoinAResampleOrALogJoinIsFilledFromHistory() throws Exception {
    desk.create(1, "trades", "quotes");
    desk.send("names", "A|{'ric':'A','name':'Alpha'}");
    tick("quotes", 1, "A", "'bid':1");
    tick("quotes", 12, "A", "'bid':2");
    tick("trades", 2, "A", "'id':1");
    tick("trades", 15, "A", "'id':2");
    String tables =
        TICKS
            .replace("id: INT}, time: ts,", "id: INT}, time: ts, start: earliest,")
            .replace(
                "outputs:\n",
                """
                  names: {kafka: "${N}.names", columns: {ric: STRING, name: STRING}, key: ric}
                  named: {join: {left: trades, right: names, on: ric}, select: [id, name]}
                %soutputs:
                  named: {kafka: "${N}.named"}
                """);
    desk.define(tables.formatted(""));
    desk.start();
    desk.awaitValues("priced", "{'id':1,'bid':1}");
    desk.awaitValues("bars", "{'n':1}");
    desk.awaitValues("named", "{'id':1,'name':'Alpha'}", "{'id':2,'name':'Alpha'}");
    desk.stop();

    desk.define(
        tables.formatted("  all: {concat: {inputs: [priced, bars, named]}}\n")
            + "  all: {kafka: \"${N}.all\"}\n");
    desk.start(3, StartOptions.RESUME);
    tick("quotes", 20, "Z", "'bid':0");
    tick("quotes", 21, "Z", "'bid':0");
    tick("trades", 21, "Z", "'id':0");

    desk.awaitValues(
        "all",
        "{'id':1,'bid':1,'n':null,'name':null}",
        "{'id':2,'bid':2,'n':null,'name':null}",
        "{'id':null,'bid':null,'n':1,'name':null}",
        "{'id':null,'bid':null,'n':1,'name':null}",
        "{'id':1,'bid':null,'n':null,'name':'Alpha'}",
        "{'id':2,'bid':null,'n':null,'name':'Alpha'}");
    desk.awaitValues("priced", "{'id':1,'bid':1}", "{'id':2,'bid':2}");
    desk.awaitValues("bars", "{'n':1}", "{'n':1}");
    assertThat(desk.values("named")).hasSize(2);
  }

  @Test
  void aLogsFilterAppliesToItsLaterRowsAndRebuildsTheTablesMadeFromIt() throws Exception {
    String yaml =
        """
        tables:
          fills: {kafka: "${N}.fills", columns: {ric: STRING, size: INT}, where: size > %d}
          totals: {sql: "SELECT ric, COUNT(*) AS n FROM fills GROUP BY ric", key: ric}
        outputs:
          fills: {kafka: "${N}.large"}
          totals: {kafka: "${N}.totals"}
        """;
    desk.send("fills", "|{'ric':'A','size':1}", "|{'ric':'A','size':9}", "|{'ric':'B','size':9}");
    desk.define(yaml.formatted(5));
    desk.start();
    desk.awaitValues("totals", "{'ric':'A','n':1}", "{'ric':'B','n':1}");
    desk.stop();

    desk.define(yaml.formatted(0));
    desk.send("fills", "|{'ric':'C','size':2}");
    desk.start();

    desk.awaitValues(
        "totals",
        "{'ric':'A','n':1}",
        "{'ric':'B','n':1}",
        "{'ric':'A','n':2}",
        "{'ric':'C','n':1}");
    desk.awaitValues(
        "large", "{'ric':'A','size':9}", "{'ric':'B','size':9}", "{'ric':'C','size':2}");
  }

  @Test
  void aFileIsFollowedWhileTheJobRunsAndAtARestartWithoutTheTopicsHistory() throws Exception {
    replace("names.csv", "ric,name,lot\nA,Alpha,1.5\nB,Beta,2\n");
    desk.send("orders", "1|{'id':1,'ric':'A'}", "2|{'id':2,'ric':'B'}", "3|{'id':3,'ric':'C'}");
    desk.define(
        PRICES_AND_ORDERS.replace(
                "right: prices, on: ric, how: left}", "right: names, on: ric}, select: [id, name]")
            + "  names: {file: names.csv, key: ric, refresh: 100ms, where: lot > 0}\n"
            + VIEW_OUT);
    desk.start();
    desk.awaitValues("view", "{'id':1,'name':'Alpha'}", "{'id':2,'name':'Beta'}");

    replace("names.csv", "ric,name,lot\nC,Old,1\nA,Alpha,1\nC,Gamma,3\n");
    desk.awaitRows("view", "{'id':1,'name':'Alpha'}", "{'id':3,'name':'Gamma'}");
    replace("names.csv", "ric,name,lot\nA,Alpha,1\nC,Gamma,3\nB,Back,0\n");
    desk.checkpoint();
    desk.crash();

    new TopicCleanup(desk.topics, desk.topic("orders")).truncate(Map.of(0, -1L));
    replace("names.csv", "ric,name,lot\nA,Alpha,1.5\nC,Gamma,3\nB,Bravo,1\n");
    desk.start();
    desk.awaitValues(
        "view",
        "{'id':1,'name':'Alpha'}",
        "{'id':2,'name':'Beta'}",
        "",
        "{'id':3,'name':'Gamma'}",
        "{'id':2,'name':'Bravo'}");
    assertThat(desk.said()).contains("send the differences of names");
  }

  @Test
  void aColumnThatSelectHidesAndABackfillAreNoticed() throws Exception {
    String yaml =
        """
        tables:
          prices: {kafka: "${N}.prices", columns: {ric: STRING, bid: FLOAT}, key: ric, select: [ric, bid > 0.1 AS high]}
          a: {kafka: "${N}.a", columns: {a: INT}}
          b: {kafka: "${N}.b", columns: {b: INT}}
          both: {concat: {inputs: [a, b]}}
        outputs: {prices: {kafka: "${N}.high"}, both: {kafka: "${N}.both"}}
        """;
    desk.define(yaml);
    desk.start();
    desk.checkpoint();

    desk.define(yaml.replace("FLOAT", "DOUBLE").replace("[a, b]", "[a, b], backfill: typed"));

    assertThat(explain())
        .anyMatch(line -> line.startsWith("rebuild prices") && line.contains("bid DOUBLE"))
        .contains("edit the later rows of both: the backfill of both changed from null to typed");
  }

  @Test
  void aNewKeyNeedsLeaveAndThenTheOldKeysAreDeleted() throws Exception {
    desk.send("prices", "A|{'ric':'A','bid':1}");
    desk.send("orders", "1|{'id':1,'ric':'A'}");
    String yaml = PRICES_AND_ORDERS + VIEW_OUT;
    desk.define(yaml);
    desk.start();
    desk.awaitValues("view", "{'id':1,'ric':'A','bid':1}");

    desk.define(yaml.replace("how: left", "how: full"));
    assertThat(explain())
        .as("beside the running job")
        .anyMatch(line -> line.startsWith("refuse: ") && line.contains("from [id] to [id, ric]"));
    desk.stop();
    assertThatThrownBy(desk::start).hasMessageContainingAll("the key of topic", "--reset-outputs");
    desk.start(2, RESET);

    desk.await(
        () ->
            assertThat(desk.records("view"))
                .containsExactlyInAnyOrder(
                    "{'id':1}|{'id':1,'ric':'A','bid':1}",
                    "{'id':1}|",
                    "{'id':1,'ric':'A'}|{'id':1,'ric':'A','bid':1}"));
  }

  @Test
  void sessionsOutliveAnEditOfTheirTable() throws Exception {
    desk.send("prices", "A|{'ric':'A','bid':1,'ask':2}");
    desk.send(
        "session-commands",
        "s|{'op':'join','join':'ticket','right':'prices','on':['ric'],'key':['n']}",
        "s|{'op':'put','join':'ticket','row':{'n':1,'ric':'A'}}");
    String yaml = PRICES_AND_ORDERS + "sessions: {joinable: prices}\n";
    desk.define(yaml);
    desk.start();
    desk.awaitValues("session-rows", "{'n':1,'ric':'A','bid':1}");
    desk.stop();

    desk.define(yaml.replace("bid: INT", "bid: INT, ask: INT"));
    desk.start();

    desk.awaitValues(
        "session-rows", "{'n':1,'ric':'A','bid':1}", "{'n':1,'ric':'A','bid':1,'ask':2}");
  }

  @Test
  void anOutputsSchemaAndItsRegistrysIdsAreNoticed() throws Exception {
    String schema =
        "{\"type\":\"record\",\"name\":\"Price\",\"fields\":[{\"name\":\"ric\",\"type\":\"string\"},{\"name\":\"bid\",\"type\":\"%s\"}]}";
    String yaml =
        PRICES_AND_ORDERS
            + "outputs: {prices: {kafka: \"${N}.copy\", format: confluent-avro, schema: price.avsc}}\n";
    desk.send("prices", "A|{'ric':'A','bid':1}");
    try (FakeRegistry registry = new FakeRegistry();
        FakeRegistry other = new FakeRegistry()) {
      replace("price.avsc", schema.formatted("int"));
      desk.define(registry.setting() + yaml);
      desk.start();
      desk.await(() -> assertThat(desk.records("copy")).hasSize(1));
      desk.stop();

      replace("price.avsc", schema.formatted("long"));
      desk.start();
      desk.await(() -> assertThat(desk.records("copy")).hasSize(2));
      assertThat(desk.rows("copy")).containsExactly("\0\0\0\0\3\2A\2");
      desk.stop();

      other.register("another", "\"int\"");
      desk.define(other.setting() + yaml);
      assertThatThrownBy(desk::start).hasMessageContaining("the key schema id of topic");
      desk.start(2, RESET);
      desk.await(() -> assertThat(desk.records("copy")).hasSize(4));
      assertThat(desk.rows("copy")).hasSize(1);
    }
  }
}

package dev.tenon.jobs.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.broker.DevelopmentBroker;
import dev.tenon.jobs.recovery.StartOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Resumes every kind of state from the state directories that release 0.1.0 left: one after a clean
 * stop with exactly-once outputs, and one after a kill with at-least-once outputs. {@link #main}
 * makes such an archive when it is run with a release's classes.
 */
class StoredStateDirectoryTest {
  private static final String STOPPED = "stopped";
  private static final String KILLED = "killed";
  private static final List<String> OUTPUTS =
      List.of("named", "both", "valued", "next", "near", "bars", "totals", "windows", "liquid");
  private static final String TABLES =
      """
      idle-after: never
      # State that is inside the checkpoint's own file can be moved to another folder.
      flink: {execution.checkpointing.data-inline-threshold: 1mb}
      tables:
        prices: {kafka: "${N}.prices", columns: {ric: STRING, bid: INT}, key: ric}
        orders: {kafka: "${N}.orders", columns: {id: INT, ric: STRING}, key: id}
        trades: {kafka: "${N}.trades", columns: {ts: TIMESTAMP(3), ric: STRING, id: INT}, time: ts, start: earliest}
        quotes: {kafka: "${N}.quotes", columns: {ts: TIMESTAMP(3), ric: STRING, bid: INT}, time: ts}
        names: {file: names.csv, key: ric}
        sectors: {file: sectors.csv}
        view: {join: {left: orders, right: prices, on: ric, how: left}}
        sorted: {join: {left: view, right: sectors, on: ric, how: left}}
        named: {join: {left: sorted, right: names, on: ric, how: left}, select: [id, bid, sector, name]}
        both: {join: {left: orders, right: prices, on: ric, how: full}}
        liquid: {kafka: "${N}.prices", columns: {ric: STRING, bid: INT}, key: ric, where: bid > 10}
        filled: {concat: {inputs: [trades, quotes], backfill: typed}}
        valued: {join: {left: trades, right: prices, on: ric}, select: [id, bid]}
        next: {asof: {left: trades, right: quotes, on: ts, by: ric, direction: forward, tolerance: 1min}, select: [id, bid]}
        near: {asof: {left: trades, right: quotes, on: ts, by: ric, direction: nearest, tolerance: 1min}, select: [id, bid]}
        bars: {resample: {from: filled, on: ts, every: 10s, aggregate: {ids: sum(id), high: max(bid)}}, select: [ids, high]}
        totals: {sql: "SELECT ric, COUNT(*) AS n, SUM(id) AS ids FROM orders GROUP BY ric", key: ric}
        windows: {sql: "SELECT SUM(id) AS ids FROM TUMBLE(TABLE trades, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, window_end"}
      outputs:
      """;

  @ParameterizedTest
  @ValueSource(strings = {STOPPED, KILLED})
  void everyKindOfStateGoesOnAtAnotherParallelismAndCanBeEdited(String name, @TempDir Path folder)
      throws Exception {
    StoredArchive.unpack("0.1.0-every-kind.zip", folder);
    try (DevelopmentBroker broker = StoredArchive.broker(folder);
        Desk desk = desk(folder, broker, name)) {
      desk.start(3, StartOptions.RESUME);
      desk.send("prices", "A|{'ric':'A','bid':11}", "D|");
      desk.send("orders", "2|{'id':2,'ric':'B'}", "3|{'id':3,'ric':'A'}");
      desk.awaitRows(
          "named",
          "{'id':1,'bid':11,'sector':'oil','name':'Alpha'}",
          "{'id':2,'bid':20,'sector':null,'name':'Beta'}",
          "{'id':3,'bid':11,'sector':'oil','name':'Alpha'}");
      desk.awaitRows(
          "both",
          "{'id':1,'ric':'A','bid':11}",
          "{'id':2,'ric':'B','bid':20}",
          "{'id':3,'ric':'A','bid':11}");
      desk.awaitRows("liquid", "{'ric':'A','bid':11}", "{'ric':'B','bid':20}");
      desk.awaitRows("totals", "{'ric':'A','n':2,'ids':4}", "{'ric':'B','n':1,'ids':2}");

      desk.send("quotes", tick("00:35", "A", "'bid':3"), tick("09:00", "Z", "'bid':9"));
      desk.send(
          "trades",
          tick("00:33", "A", "'id':3"),
          tick("00:34", "B", "'id':4"),
          tick("09:00", "Z", "'id':9"));
      desk.awaitValues(
          "next",
          "{'id':1,'bid':2}",
          "{'id':2,'bid':3}",
          "{'id':3,'bid':3}",
          "{'id':4,'bid':null}");
      desk.awaitValues(
          "near",
          "{'id':1,'bid':1}",
          "{'id':2,'bid':2}",
          "{'id':3,'bid':3}",
          "{'id':4,'bid':null}");
      desk.awaitValues("bars", "{'ids':1,'high':1}", "{'ids':9,'high':3}");
      desk.awaitValues("windows", "{'ids':1}", "{'ids':9}");
      desk.awaitValues(
          "valued",
          "{'id':1,'bid':10}",
          "{'id':2,'bid':10}",
          "{'id':3,'bid':11}",
          "{'id':4,'bid':20}");
      assertThat(desk.values("rejects")).isEmpty();
      assertThat(desk.said())
          .contains("resumed", "windows goes on with the sums of Tenon 0.1.0")
          .doesNotContain("totals goes on");

      desk.stop();
      Files.writeString(folder.resolve("names.csv"), "ric,name\nA,Alpha\nB,Bravo\n");
      Path pipeline = folder.resolve("pipeline.yaml");
      Files.writeString(
          pipeline,
          Files.readString(pipeline)
              .replace("bid > 10", "bid > 11")
              .replace("sector, name]", "name]"));
      desk.start();
      desk.awaitRows("liquid", "{'ric':'B','bid':20}");
      desk.awaitRows(
          "named",
          "{'id':1,'bid':11,'name':'Alpha'}",
          "{'id':2,'bid':20,'name':'Bravo'}",
          "{'id':3,'bid':11,'name':'Alpha'}");
    }
  }

  /**
   * Writes the archive that is named. Both trades wait in it, and a bucket and a window are open.
   */
  public static void main(String[] archive) throws Exception {
    Path folder = Files.createTempDirectory("stored");
    try (DevelopmentBroker broker = StoredArchive.broker(folder)) {
      for (String name : List.of(STOPPED, KILLED)) {
        try (Desk desk = desk(folder, broker, name)) {
          desk.create(1, "prices", "orders", "trades", "quotes", "rejects");
          desk.create(1, "valued", "next", "near", "bars", "windows");
          desk.send(
              "prices",
              "A|{'ric':'A','bid':10}",
              "B|{'ric':'B','bid':20}",
              "D|{'ric':'D','bid':40}");
          desk.send("orders", "1|{'id':1,'ric':'A'}", "2|{'id':2,'ric':'C'}");
          desk.send("quotes", tick("00:01", "A", "'bid':1"), tick("00:30", "A", "'bid':2"));
          desk.send("trades", tick("00:02", "A", "'id':1"), tick("00:31", "A", "'id':2"));
          desk.start();
          desk.await(
              () ->
                  assertThat(
                          OUTPUTS.stream()
                              .map(
                                  topic ->
                                      List.of("named", "both", "totals", "liquid").contains(topic)
                                          ? desk.rows(topic).size()
                                          : desk.values(topic).size()))
                      .containsExactly(2, 4, 2, 0, 0, 1, 2, 1, 2));
          // The second holds no open transaction, which would expire inside the archive.
          desk.checkpoint();
          desk.checkpoint();
          if (name.equals(STOPPED)) {
            desk.stop();
          }
        }
      }
    }
    StoredArchive.pack(
        Map.of("broker", folder.resolve("broker"), ".tenon", folder.resolve(".tenon")),
        Path.of(archive[0]));
    System.exit(0);
  }

  private static Desk desk(Path folder, DevelopmentBroker broker, String name) throws IOException {
    Files.writeString(folder.resolve("names.csv"), "ric,name\nA,Alpha\nB,Beta\n");
    Files.writeString(folder.resolve("sectors.csv"), "ric,sector\nA,oil\nC,gas\n");
    Desk desk = new Desk(folder, Map.of("bootstrap.servers", broker.address()), name);
    StringBuilder pipeline =
        new StringBuilder(name.equals(KILLED) ? "delivery: at-least-once\n" : "").append(TABLES);
    OUTPUTS.forEach(
        table -> pipeline.append("  %s: {kafka: \"${N}.%s\"}\n".formatted(table, table)));
    desk.define(pipeline.toString());
    return desk;
  }

  private static String tick(String minuteAndSecond, String ric, String value) {
    return "%s|{'ts':'2024-01-02T09:%s','ric':'%s',%s}".formatted(ric, minuteAndSecond, ric, value);
  }
}

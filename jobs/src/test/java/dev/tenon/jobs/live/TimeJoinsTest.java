package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICED_OUT;
import static dev.tenon.jobs.live.Desk.TRADES_AND_QUOTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import dev.tenon.jobs.recovery.StartOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TimeJoinsTest {
  private static final Path GUIDE = Path.of("../examples/features").toAbsolutePath().normalize();

  private final Path folder;
  private final Desk desk;

  TimeJoinsTest(@TempDir Path folder) {
    this.folder = folder;
    desk = new Desk(folder);
  }

  @AfterEach
  void close() throws IOException {
    desk.close();
  }

  @Test
  void theGuidesLiveFeaturesEndAsItsTrainingSetThoughThePaymentsComeFirst() throws Exception {
    String live = Files.readString(GUIDE.resolve("live.yaml"));
    String step =
        Files.readString(GUIDE.resolve("pipeline.yaml"))
            .replaceAll("(?s).*?(  features:.*?)outputs:.*", "$1");
    assertThat(live.replace("      early: true\n      key: id\n", "")).contains(step);
    Path pipeline =
        desk.define(live.substring(live.indexOf("tables:")).replace("${NAME:fraud}", "${N}"));
    Workdir guide = new Workdir(GUIDE);
    guide.output("feed " + pipeline + " payments payments.csv");
    desk.start();
    desk.await(
        () -> assertThat(desk.rows("features")).hasSize(4).allMatch(row -> row.endsWith("null}")));

    guide.output("feed " + pipeline + " shops shops.csv");
    desk.stop();
    desk.start(3, StartOptions.RESUME);
    guide.output("feed " + pipeline + " cards cards.csv");
    desk.await(
        () ->
            assertThat(desk.rows("features"))
                .map(row -> row.replaceAll("[{}]|'\\w+':|null", ""))
                .containsExactlyInAnyOrderElementsOf(
                    guide.read("expected.csv").lines().skip(1).toList()));
    assertThat(desk.values("rejects")).isEmpty();
  }

  @Test
  void aQuoteFromAPartitionThatWasIdleSaysWhichTradeItWouldHaveChanged() throws Exception {
    desk.create(2, "quotes");
    desk.send(
        List.of(
            desk.record("quotes", 0, null, "A|{'ts':'2024-01-02T09:00:01','ric':'A','bid':1}"),
            desk.record("quotes", 0, null, "A|{'ts':'2024-01-02T09:00:30','ric':'A','bid':30}")));
    desk.send("trades", "A|{'ts':'2024-01-02T09:00:05','ric':'A','id':1}");
    desk.define("idle-after: 300ms\ntables:\n" + TRADES_AND_QUOTES + "outputs:\n" + PRICED_OUT);
    desk.start();
    desk.awaitValues("priced", "{'ts':'2024-01-02T09:00:05','ric':'A','id':1,'bid':1}");

    desk.send(
        List.of(
            desk.record("quotes", 1, null, "A|{'ts':'2024-01-02T09:00:04','ric':'A','bid':4}")));
    String trade = "{'ts':'2024-01-02T09:00:05','ric':'A','id':1,'bid':";
    desk.await(
        () ->
            assertThat(desk.values("rejects"))
                .map(reject -> reject.replace("\\", ""))
                .singleElement()
                .asString()
                .contains("'partition':1", "'sent':'" + trade + "1}','correct':'" + trade + "4}'"));
  }

  @Test
  void horizonsAndWindowsFollowEachOtherAndExplainSaysWhatBoundsThem() throws Exception {
    desk.send(
        "trades",
        "A|{'ts':'2024-01-02T09:00:01','ric':'A','id':1}",
        "B|{'ts':'2024-01-02T09:00:01','ric':'B','id':2}");
    desk.send(
        "quotes",
        "A|{'ts':'2024-01-02T09:00:00.900','ric':'A','bid':1}",
        "A|{'ts':'2024-01-02T09:00:01.100','ric':'A','bid':2}");
    desk.define(
        "idle-after: 300ms\ntables:\n"
            + TRADES_AND_QUOTES
            + """
              marked: {asof: {left: trades, right: quotes, on: ts, by: ric, horizons: [0s, 200ms]}}
              summed: {window: {left: marked, right: quotes, on: ts, by: ric, from: -1s, to: 300ms, aggregate: {total: sum(bid)}}}
              paired:
                window: {left: summed, right: quotes, on: ts, by: ric, to: 400ms}
                select: [id, bid_0s, bid_200ms, total, bid]
            outputs:
              paired: {kafka: "${N}.paired", format: json}
            """);
    assertThat(new Workdir(folder).output("explain pipeline.yaml").replaceAll("\\s+", " "))
        .contains(
            "the last 200ms or twice that, by the horizons",
            "the last 1s300ms or twice that, by the window");
    desk.start();
    desk.awaitValues(
        "paired",
        "{'id':1,'bid_0s':1,'bid_200ms':2,'total':3,'bid':2}",
        "{'id':2,'bid_0s':null,'bid_200ms':null,'total':null,'bid':null}");
    assertThat(desk.values("rejects")).isEmpty();
  }
}

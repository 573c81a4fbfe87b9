package dev.tenon.jobs.kafka.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.batch.BatchRun;
import dev.tenon.jobs.live.Desk;
import dev.tenon.jobs.run.RunOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicBatchTest {
  private static final long NOON = Instant.parse("2024-01-02T12:00:00Z").toEpochMilli();
  private static final String PRICES =
      "tables:\n  prices: {kafka: \"${N}.prices\", format: json, columns: {ric: STRING, bid: INT}, key: ric, as-of: 2024-01-02T12:00:00Z}\n";

  private final Path folder;
  private final Desk desk;

  TopicBatchTest(@TempDir Path folder) {
    this.folder = folder;
    this.desk = new Desk(folder);
  }

  @AfterEach
  void close() throws IOException {
    desk.close();
  }

  private void run(boolean resetOutputs) throws Exception {
    BatchRun.run(desk.pipeline(), RunOptions.DEFAULT, resetOutputs, "report.json", desk.terminal());
  }

  @Test
  void aTopicIsExportedAsItStood() throws Exception {
    desk.create(2, "prices");
    desk.send(
        List.of(
            desk.record("prices", 0, NOON - 3, "A|{'ric':'A','bid':1}"),
            desk.record("prices", 0, NOON - 2, "B|{'ric':'B','bid':2}"),
            desk.record("prices", 0, NOON - 1, "B|"),
            desk.record("prices", 0, NOON, "A|{'ric':'A','bid':3}"),
            desk.record("prices", 0, NOON + 1, "A|{'ric':'A','bid':4}"),
            desk.record("prices", 1, NOON - 9, "C|{'ric':'C','bid':5}")));
    desk.define(PRICES + "outputs:\n  prices: {file: prices.csv}\n");
    run(false);

    assertThat(Files.readAllLines(folder.resolve("prices.csv")))
        .containsExactly("ric,bid", "A,3", "C,5");
    assertThat(Files.readString(folder.resolve("report.json")))
        .contains("offsets", desk.topic("prices"));
  }

  @Test
  void aBadRecordFailsTheRunAndLeavesTheOutputTopicAsItWas() throws Exception {
    desk.send(
        List.of(
            desk.record("prices", 0, NOON, "A|{'ric':'A','bid':1}"),
            desk.record("prices", 0, NOON, "B|{")));
    desk.send("copy", "old|{}");
    desk.define(PRICES + "outputs:\n  prices: {kafka: \"${N}.copy\", format: json}\n");

    assertThatThrownBy(() -> run(true))
        .hasStackTraceContaining("topic " + desk.topic("prices") + ", partition 0, offset 1: ");
    assertThat(desk.records("copy")).containsExactly("old|{}");
  }

  @Test
  void aChangingTableSendsItsTopicOnlyTheDifferences() throws Exception {
    desk.send(
        "copy",
        "{'n':1}|{'n':1,'word':'a'}",
        "{'n':2}|{'n':2,'word':'b'}",
        "{'n':3}|{'n':3,'word':'c'}");
    Files.writeString(folder.resolve("in.csv"), "n,word\n1,a\n2,x\n");
    desk.define("tables: {in: {file: in.csv, key: n}}\noutputs: {in: {kafka: \"${N}.copy\"}}\n");
    run(true);

    desk.awaitRows("copy", "{'n':1,'word':'a'}", "{'n':2,'word':'x'}");
    assertThat(desk.records("copy")).hasSize(5);
    assertThat(desk.topics.setting(desk.topic("copy"), "cleanup.policy")).contains("compact");
  }

  @Test
  void aFileIsWrittenToATopicInOrderAndOnlyOnce() throws Exception {
    Files.writeString(folder.resolve("in.csv"), "n,word\n2,b\n1,a\n");
    desk.define(
        "tables:\n  in: {file: in.csv}\noutputs:\n  in: {kafka: \"${N}.copy\", format: json}\n");
    run(false);
    assertThatThrownBy(() -> run(false)).hasMessageContaining("holds records already");
    run(true);

    desk.await(
        () ->
            assertThat(desk.values("copy"))
                .containsExactly("{'n':2,'word':'b'}", "{'n':1,'word':'a'}"));
  }
}

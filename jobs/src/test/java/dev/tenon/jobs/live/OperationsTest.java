package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static dev.tenon.jobs.live.Desk.VIEW_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenon.jobs.Workdir;
import dev.tenon.jobs.recovery.StartOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees of a job: its status, its offsets and its rejects. */
class OperationsTest {
  private static final StartOptions FRESH = new StartOptions(true, true, null);

  private final Desk desk;
  private final Workdir shell;

  OperationsTest(@TempDir Path folder) {
    desk = new Desk(folder);
    shell = new Workdir(folder);
  }

  @AfterEach
  void close() throws IOException {
    desk.close();
  }

  @Test
  void theStatusAndTheGroupSayHowFarAJobHasComeAlsoOnceItHasStopped() throws Exception {
    desk.send("prices", "A|{'ric':'A','bid':1}", "B|{'ric':'B','bid':'high'}");
    desk.send("orders", "1|{'id':1,'ric':'A'}");
    desk.define(PRICES_AND_ORDERS + VIEW_OUT);
    assertThat(shell.refusal("status pipeline.yaml")).contains("has not reported");

    desk.start();
    desk.await(
        () ->
            assertThat(shell.output("status pipeline.yaml"))
                .contains("has been running", "last checkpoint")
                .containsPattern("prices +active +0 +1 +0 +0 +1\n +partition 0 +active +0\n")
                .containsPattern("view +active +1 +0 +1 +0\n"));
    desk.send("prices", "A|{'ric':'A','bid':2}");
    desk.awaitRows("view", "{'id':1,'ric':'A','bid':2}");
    desk.stop();
    desk.send("prices", "A|{'ric':'A','bid':3}", "A|{'ric':'A','bid':4}");

    desk.await(() -> assertThat(status().get("prices").path("behind").asLong()).isEqualTo(2));
    assertThat(status().get("prices").path("partitions").toString()).contains("\"offset\":3");
    assertThat(
            desk.topics
                .admin()
                .listConsumerGroupOffsets("tenon." + desk.name)
                .partitionsToOffsetAndMetadata()
                .get()
                .get(new TopicPartition(desk.topic("prices"), 0))
                .offset())
        .isEqualTo(3);
  }

  @Test
  void rejectsAreListedExportedFedBackAndNeverWrittenTwice() throws Exception {
    desk.send("prices", "A|{'bid':'high'}", "B|{'ric':'B','bid':2");
    desk.send("orders", "1|{'id':1,'ric':'A'}", "2|{'id':2,'ric':'B'}", "x|{'ric':'B'}");
    desk.define(PRICES_AND_ORDERS + VIEW_OUT);
    desk.start();
    desk.await(() -> assertThat(desk.values("rejects")).hasSize(3));

    assertThat(shell.output("rejects pipeline.yaml"))
        .containsPattern("prices +1 +20\\S+Z +20\\S+Z +in column \"bid\", \"high\" does not fit");
    assertThat(shell.output("rejects pipeline.yaml --table orders --format jsonl"))
        .hasLineCount(1)
        .contains("\"time\":\"20", "\"offset\":2");
    assertThat(shell.output("rejects pipeline.yaml --since 2999-01-01")).isEmpty();
    assertThat(shell.refusal("rejects pipeline.yaml --export bad.jsonl")).contains("--table");
    assertThat(shell.path().resolve("bad.jsonl")).doesNotExist();

    shell.output("rejects pipeline.yaml --table prices --export bad.jsonl");
    shell.with("bad.jsonl", shell.read("bad.jsonl").replace("\"high\"", "1").replace(":2", ":2}"));
    shell.output("feed pipeline.yaml prices bad.jsonl");
    desk.awaitRows("view", "{'id':1,'ric':'A','bid':1}", "{'id':2,'ric':'B','bid':2}");

    desk.stop();
    desk.send("prices", "A|{'bid':'high'}");
    desk.start(2, FRESH);
    desk.await(() -> assertThat(status().get("prices").path("rejects").asLong()).isEqualTo(3));
    desk.stop();
    desk.await(() -> assertThat(desk.values("rejects")).hasSize(4));
  }

  @Test
  void aStartWithoutStateBringsBackOnlyTheSessionsThatHadNotExpired() throws Exception {
    long hourAgo = System.currentTimeMillis() - 3_600_000;
    String join = "|{'op':'join','join':'j','right':'prices','on':['ric'],'key':['id']}";
    String put = "|{'op':'put','join':'j','row':{'id':1,'ric':'A'}}";
    desk.send("prices", "A|{'ric':'A','bid':1}");
    for (String session : List.of("gone", "paused", "open")) {
      Long sent = session.equals("open") ? null : hourAgo;
      desk.send(
          List.of(
              desk.record("session-commands", 0, sent, session + join),
              desk.record("session-commands", 0, sent, session + put)));
    }
    desk.send("session-commands", "paused|{'op':'heartbeat'}");
    desk.define(PRICES_AND_ORDERS + "sessions: {joinable: [prices]}\n");

    desk.start();
    desk.await(() -> assertThat(desk.records("session-rows")).isNotEmpty());
    desk.checkpoint();

    assertThat(desk.records("session-rows")).singleElement().asString().contains("'open'");
  }

  private Map<String, JsonNode> status() throws IOException {
    Map<String, JsonNode> tables = new HashMap<>();
    for (String line : shell.output("status pipeline.yaml --format jsonl").lines().toList()) {
      JsonNode table = new ObjectMapper().readTree(line);
      tables.put(table.path("table").asText(), table);
    }
    return tables;
  }
}

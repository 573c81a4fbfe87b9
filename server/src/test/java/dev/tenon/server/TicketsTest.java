package dev.tenon.server;

import static dev.tenon.server.Application.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.serve.ViewServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Against a running job. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TicketsTest {
  private static final String OPEN = "{'op': 'ticket', 'id': 't', 'table': 'prices'}";

  private ServedDesk desk;
  private ViewServer server;

  @BeforeAll
  void start(@TempDir Path directory) throws Exception {
    Files.writeString(directory.resolve("lots.csv"), "id,lot\n1,1000\n2,95.0\n3,200\n");
    desk =
        new ServedDesk(
            directory,
            """
            tables:
              prices: {kafka: "${D}prices", format: json, columns: {id: INT, bid: DOUBLE}, key: id}
              lots: {file: lots.csv, key: id}
              view: {join: {left: prices, right: lots, on: id}}
            outputs:
              view: {kafka: "${D}view", format: json}
            sessions: {joinable: [prices]}
            """);
    IntStream.rangeClosed(1, 3).forEach(id -> desk.send("prices", id, "{'bid': " + id + ".5}"));
    desk.startJob();
    server = desk.serve(ViewServer.Options.ON_A_FREE_PORT);
  }

  @AfterAll
  void stop() throws IOException {
    server.close();
    desk.close();
  }

  @Test
  void eachViewerGetsItsOwnLinesTickingUntilItLeaves() {
    try (Application staying = new Application(server)) {
      staying.send(OPEN);
      staying.send("{'op': 'put', 'id': 't', 'line': 1, 'row': {'id': 1, 'who': 'staying'}}");
      try (Application leaving = new Application(server)) {
        leaving.send(OPEN);
        leaving.send(
            "{'op': 'put', 'id': 't', 'line': 1, 'tag': 7, 'row': {'id': '2', 'who': 'leaving', 'size': 1.50}}");
        eventually(
            () ->
                assertThat(leaving.line(1))
                    .isEqualTo(
                        "{'line':1,'tag':7,'row':{'id':'2','who':'leaving','size':'1.50','bid':'2.5'}}"));
        assertThat(leaving.all("lines").toString()).doesNotContain("staying");
      }
      eventually(
          () ->
              assertThat(desk.sessionCommands())
                  .contains(desk.sessionOf("leaving") + " {\"op\":\"close\"}"));

      desk.send("prices", 1, "{'bid': 1.75}");
      eventually(() -> assertThat(staying.line(1)).contains("'bid':'1.75'"));
      assertThat(staying.all("lines").toString()).doesNotContain("leaving");
    }
  }

  @Test
  void aRefusalNamesItsLineAndColumnAndIsNotInTheOverview() {
    try (Application app = new Application(server)) {
      app.send(OPEN);
      app.send("{'op': 'put', 'id': 't', 'line': 4, 'row': {'id': 'three'}}");
      app.send(
          "{'op': 'put', 'id': 't', 'line': 5, 'row': {'id': 3, 'note': '"
              + "x".repeat(5000)
              + "'}}");
      eventually(
          () -> assertThat(app.line(4)).contains("does not fit the type INT", "'column':'id'"));
      assertThat(app.line(5)).contains("bytes in a line; the limit is 4096");
      app.send("{'op': 'put', 'id': 't', 'line': 4, 'row': {'id': 3}}");
      eventually(() -> assertThat(app.line(4)).contains("'bid':'3.5'"));

      desk.send("prices", 4, "{'bid': 'high'}");
      app.send("{'op': 'overview', 'id': 'o'}");
      eventually(() -> assertThat(app.last("overview").get("rejects").toString()).contains("high"));
      assertThat(app.last("overview").toString()).doesNotContain("three");
    }
  }

  @Test
  void aSessionThatTheJobHasEndedIsOpenedAgain() {
    try (Application app = new Application(server);
        Producer<byte[], byte[]> producer = desk.clients.producer()) {
      app.send(OPEN);
      app.send("{'op': 'put', 'id': 't', 'line': 1, 'row': {'id': 9, 'who': 'expiring'}}");
      eventually(() -> assertThat(app.line(1)).contains("'bid':null"));
      ProducerRecord<byte[], byte[]> end =
          new ProducerRecord<>(
              desk.pipeline.sessionCommandsTopic(),
              desk.sessionOf("expiring").getBytes(UTF_8),
              "{\"op\": \"close\"}".getBytes(UTF_8));
      assertThat(producer.send(end)).succeedsWithin(ServedDesk.PATIENCE);
      eventually(
          () ->
              assertThat(desk.sessionCommands())
                  .filteredOn(command -> command.contains("expiring"))
                  .hasSize(2));
      desk.send("prices", 9, "{'bid': 9.5}");
      eventually(() -> assertThat(app.line(1)).contains("'bid':'9.5'"));
    }
  }

  @Test
  void aFilesNumbersInAViewSortByValue() {
    try (Application app = new Application(server)) {
      app.send(
          "{'op': 'viewport', 'id': 'v', 'table': 'view', 'columns': ['id'], 'sort': [{'column': 'lot'}]}");
      eventually(() -> assertThat(app.rows("v")).hasToString("[[2], [3], [1]]"));
    }
  }
}

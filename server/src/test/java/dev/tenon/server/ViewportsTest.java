package dev.tenon.server;

import static dev.tenon.server.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.serve.ViewServer;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Viewports on source topics, which need no job. */
class ViewportsTest {
  private ServedDesk desk;
  private ViewServer server;
  private Application app;

  @BeforeEach
  void serve(@TempDir Path directory) throws IOException {
    desk =
        new ServedDesk(
            directory,
            """
            tables:
              blotter:
                kafka: ${D}blotter
                format: json
                columns: {id: BIGINT, ric: STRING, bid: "DECIMAL(8, 2)"}
                key: id
              notes: {kafka: "${D}notes", format: json, columns: {"=note": STRING, n: INT}}
              fills: {kafka: "${D}fills", format: json, columns: {ts: DATE}, time: ts}
              unwritten: {join: {left: blotter, right: blotter, on: id}}
            """);
    server = desk.serve(ViewServer.Options.ON_A_FREE_PORT);
    app = new Application(server);
  }

  @AfterEach
  void stop() throws IOException {
    app.close();
    server.close();
    desk.close();
  }

  @Test
  void afterAnyChangesAViewportEqualsThatSliceOfTheSortedAndFilteredTable() throws IOException {
    desk.create("blotter");
    Random random = new Random(19);
    NaiveBlotter model = new NaiveBlotter();
    NaiveBlotter.View view = null;
    int first = 0;
    for (int round = 0; round < 24; round++) {
      for (int change = 0; change < (round == 0 ? 4000 : 300); change++) {
        long id = random.nextInt(3000) - 100L;
        if (random.nextInt(6) == 0) {
          model.delete(id);
          desk.send("blotter", id, null);
        } else {
          desk.send("blotter", id, Application.JSON.writeValueAsString(model.put(id, random)));
        }
      }
      if (round % 2 == 0) {
        view = round % 4 == 0 ? NaiveBlotter.View.any(random) : view;
        first = random.nextInt(model.rows(view).size() + 1);
        Map<String, String> filter =
            view.filters().stream().collect(Collectors.toMap(on -> on.column(), on -> on.typed()));
        app.send(
            "{'op': 'viewport', 'id': 'v', 'table': 'blotter', 'first': %d, 'sort': %s, 'filter': %s}"
                .formatted(
                    first,
                    Application.JSON.writeValueAsString(view.sort()),
                    Application.JSON.writeValueAsString(filter)));
      }
      List<List<String>> all = model.rows(view);
      List<List<String>> slice = all.stream().skip(first).limit(50).toList();
      eventually(
          () -> {
            assertThat(app.rows("v")).isEqualTo(slice);
            assertThat(app.last("rows").path("total").asInt()).isEqualTo(all.size());
          });
    }
  }

  @Test
  void sendsOnlyTheChangedRowsOfTheWindow() {
    IntStream.range(0, 100).forEach(id -> desk.send("blotter", id, "{'bid': 1}"));
    desk.flush();
    app.send(
        "{'op': 'viewport', 'id': 'v', 'table': 'blotter', 'first': 10, 'count': 3, 'columns': ['bid']}");
    eventually(() -> assertThat(app.rows("v")).hasSize(3));
    int frames = app.all("rows").size();
    desk.send("blotter", 50, "{'bid': 2}");
    desk.send("blotter", 11, "{'bid': 3}");
    eventually(() -> assertThat(app.all("rows")).hasSize(frames + 1));
    assertThat(app.last("rows").get("cells")).singleElement().hasToString("[\"3.00\"]");
  }

  @Test
  void aLogIsWaitedForShownNewestFirstAndForgottenWhenTruncated() {
    app.send("{'op': 'viewport', 'id': 'v', 'table': 'notes', 'columns': ['n']}");
    eventually(() -> assertThat(app.last("rows").toString()).contains("loading", "has no topic"));
    Stream.of("{'n': 1}", "{'n': 2}", "nonsense").forEach(value -> desk.send("notes", "", value));
    eventually(() -> assertThat(app.rows("v")).hasToString("[[2], [1]]"));
    eventually(
        () -> assertThat(app.last("rows").get("faults").asText()).contains("offset 2: not JSON"));

    try (TopicAdmin topics = desk.clients.connect()) {
      TopicPartition partition = new TopicPartition(desk.topic("notes"), 0);
      topics.await(
          "truncate",
          topics.admin().deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(3))).all());
    }
    desk.send("notes", "", "{'n': 3}");
    eventually(() -> assertThat(app.rows("v")).hasToString("[[3]]"));
  }

  @Test
  void aLogWithATimeIsShownLatestFirst() {
    Stream.of(2, 3, 1).forEach(day -> desk.send("fills", "", "{'ts': '2024-03-0" + day + "'}"));
    desk.flush();
    app.send("{'op': 'viewport', 'id': 'v', 'table': 'fills'}");
    eventually(
        () -> assertThat(app.rows("v")).hasToString("[[2024-03-03], [2024-03-02], [2024-03-01]]"));
  }

  @Test
  void aViewerThatDoesNotReadIsConflatedAndHoldsUpNobody() {
    String columns = String.join(", ", Collections.nCopies(100, "'ric'"));
    String heavy =
        "{'op': 'viewport', 'id': 'v', 'table': 'blotter', 'count': 200, 'columns': ["
            + columns
            + "]}";
    desk.create("blotter");
    try (Application slow = new Application(server)) {
      slow.send(heavy);
      eventually(() -> assertThat(slow.last("rows").get("state").asText()).isEqualTo("live"));
      slow.setReading(false);
      int frames = slow.all("rows").size();
      app.send(
          "{'op': 'viewport', 'id': 'v', 'table': 'blotter', 'first': 199, 'columns': ['ric']}");
      // Each round is 4 MB for the slow viewer.
      for (char round = 'a'; round <= 't'; round++) {
        String ric = String.valueOf(round).repeat(200);
        IntStream.range(0, 200).forEach(id -> desk.send("blotter", id, "{'ric': '" + ric + "'}"));
        eventually(() -> assertThat(app.rows("v")).containsExactly(List.of(ric)));
      }
      slow.setReading(true);
      eventually(
          () ->
              assertThat(slow.rows("v")).hasSize(200).allMatch(row -> row.get(0).startsWith("t")));
      assertThat(slow.all("rows").size() - frames).isLessThan(12);
    }
  }

  @Test
  void anExportHasAllFilteredRowsAndNoFormula() throws Exception {
    List<String> notes = List.of("=1+1", " @x", "a,b", "", "x".repeat(300), "left out");
    for (int i = 0; i < notes.size(); i++) {
      desk.send("notes", "", "{'=note': '%s', 'n': %d}".formatted(notes.get(i), i - 1));
    }
    desk.flush();
    app.send(
        "{'op': 'viewport', 'id': 'v', 'table': 'notes', 'count': 1, 'sort': [{'column': 'n'}], 'filter': {'n': '<4'}}");
    eventually(() -> assertThat(app.rows("v")).hasToString("[[=1+1, -1]]"));

    JsonNode csv = app.ask("{'op': 'export', 'id': 'v'}", "export");
    assertThat(fetch(csv).body().lines())
        .containsExactly(
            "\ufeff'=note,n", "'=1+1,-1", "' @x,0", "\"a,b\",1", "\"\",2", "x".repeat(300) + ",3");
    assertThat(fetch(csv).statusCode()).isEqualTo(404);
    assertThat(
            fetch(app.ask("{'op': 'export', 'id': 'v', 'format': 'jsonl'}", "export"))
                .body()
                .lines())
        .hasSize(5)
        .startsWith("{\"=note\":\"=1+1\",\"n\":-1}");
  }

  @Test
  void badRequestsAreRefusedAndTheConnectionGoesOn() {
    String viewport = "{'op': 'viewport', 'id': 'v', 'table': 'blotter', ";
    Map.of(
            "nonsense",
            "not one JSON object",
            "{'op': 'scroll', 'id': 'v'}",
            "it is one of viewport",
            "{'op': 'viewport', 'id': 'v', 'table': 'unwritten'}",
            "no topic holds",
            viewport + "'frist': 1}",
            "did you mean \"first\"",
            viewport + "'first': 'x'}",
            "\"first\" has the wrong form",
            viewport + "'count': 201}",
            "the limit is 200",
            viewport + "'sort': [{'column': 'ask'}]}",
            "cannot sort by \"ask\"",
            viewport + "'filter': {'bid': '>x'}}",
            "\"x\" is not a number",
            "{'op': 'ticket', 'id': 't', 'table': 'blotter'}",
            "not joinable",
            "{'op': 'put', 'id': 't', 'line': 1, 'row': {}}",
            "no ticket is open")
        .forEach(
            (message, reason) ->
                assertThat(app.ask(message, "error").get("reason").asText()).contains(reason));

    IntStream.range(0, 8)
        .forEach(id -> app.send("{'op': 'viewport', 'id': '" + id + "', 'table': 'notes'}"));
    assertThat(app.ask(viewport + "'first': 0}", "error").toString()).contains("the limit is 8");
    app.send("{'op': 'close', 'id': '" + "x".repeat(70_000) + "'}");
    assertThat(app.closing).succeedsWithin(ServedDesk.PATIENCE).asString().startsWith("1009");
  }

  @Test
  void aTableThatIsTooLargeIsRefusedAndOthersAreStillShown() {
    IntStream.range(0, 8000).forEach(id -> desk.send("blotter", id, "{}"));
    desk.send("notes", "", "{'n': 1}");
    desk.flush();
    try (ViewServer small = desk.serveWithin(1 << 20);
        Application viewer = new Application(small)) {
      viewer.send("{'op': 'viewport', 'id': 'v', 'table': 'blotter'}");
      eventually(
          () ->
              assertThat(viewer.last("rows").toString())
                  .contains("refused", "rows of blotter", "1 MB", "-Xmx"));
      viewer.send("{'op': 'viewport', 'id': 'w', 'table': 'notes'}");
      eventually(() -> assertThat(viewer.rows("w")).hasToString("[[null, 1]]"));
    }
  }

  private HttpResponse<String> fetch(JsonNode export) throws IOException, InterruptedException {
    return Application.HTTP.send(
        HttpRequest.newBuilder(server.address().resolve(export.get("url").asText())).build(),
        HttpResponse.BodyHandlers.ofString());
  }
}

package dev.tenon.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenon.jobs.serve.ViewServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ThrowingRunnable;

/** A client of the protocol, written from the manual. */
final class Application implements WebSocket.Listener, AutoCloseable {
  static final HttpClient HTTP = HttpClient.newHttpClient();
  static final ObjectMapper JSON = new ObjectMapper();

  final List<JsonNode> messages = new CopyOnWriteArrayList<>();
  final CompletableFuture<String> closing = new CompletableFuture<>();
  private final Map<String, Map<String, List<String>>> viewports = new ConcurrentHashMap<>();
  private final Map<Long, JsonNode> lines = new ConcurrentHashMap<>();
  private final StringBuilder parts = new StringBuilder();
  private final WebSocket socket;
  private volatile boolean reading = true;

  Application(ViewServer server) {
    URI address = server.address();
    socket =
        HTTP.newWebSocketBuilder()
            .header("Authorization", "Bearer " + address.getFragment().replace("token=", ""))
            .buildAsync(URI.create("ws://" + address.getAuthority() + "/socket"), this)
            .join();
  }

  /** Single quotes stand for double ones. */
  void send(String message) {
    socket.sendText(message.replace('\'', '"'), true).join();
  }

  void setReading(boolean wanted) {
    reading = wanted;
    if (wanted) {
      socket.request(1);
    }
  }

  List<List<String>> rows(String id) {
    return List.copyOf(viewports.getOrDefault(id, Map.of()).values());
  }

  /** The latest answer to a line of its ticket. */
  String line(long number) {
    return String.valueOf(lines.get(number)).replace('"', '\'');
  }

  List<JsonNode> all(String type) {
    return messages.stream().filter(message -> message.get("type").asText().equals(type)).toList();
  }

  JsonNode last(String type) {
    List<JsonNode> all = all(type);
    assertThat(all).as("messages of the type " + type).isNotEmpty();
    return all.get(all.size() - 1);
  }

  /** Sends a message, and returns the next one of a type. */
  JsonNode ask(String message, String type) {
    int before = all(type).size();
    send(message);
    eventually(() -> assertThat(all(type)).hasSizeGreaterThan(before));
    return all(type).get(before);
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(ServedDesk.PATIENCE)
        .untilAsserted(assertion);
  }

  @Override
  public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
    parts.append(part);
    if (last) {
      try {
        take(JSON.readTree(parts.toString()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      parts.setLength(0);
    }
    if (reading) {
      from.request(1);
    }
    return null;
  }

  private void take(JsonNode message) {
    if (message.has("order")) {
      String id = message.get("id").asText();
      Map<String, List<String>> before = viewports.getOrDefault(id, Map.of());
      Map<String, List<String>> rows = new LinkedHashMap<>();
      for (JsonNode row : message.get("order")) {
        JsonNode cells = message.get("cells").get(row.asText());
        rows.put(
            row.asText(),
            cells == null
                ? before.get(row.asText())
                : cells.valueStream().map(JsonNode::textValue).toList());
      }
      viewports.put(id, rows);
    }
    message.path("lines").forEach(answer -> lines.put(answer.get("line").asLong(), answer));
    messages.add(message);
  }

  @Override
  public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
    closing.complete(status + " " + reason);
    return null;
  }

  @Override
  public void close() {
    socket.abort();
  }
}

package dev.tenon.benchmarks.serve;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One viewer with one viewport, which times how long its questions take to be answered. */
final class Trader implements WebSocket.Listener, AutoCloseable {
  static final int ROWS = 50;

  private static final ObjectMapper JSON = new ObjectMapper();

  private final WebSocket socket;
  private final StringBuilder parts = new StringBuilder();
  private Map<String, List<String>> rows = Map.of();
  private OrderBook.Choice choice = new OrderBook.Choice(0, false, 0);
  private int first;
  private long tag;
  private long askedAt;
  private CompletableFuture<Double> answer = CompletableFuture.completedFuture(0.0);
  private long characters;

  Trader(HttpClient http, URI server) {
    socket =
        http.newWebSocketBuilder()
            .header("Authorization", "Bearer " + server.getFragment().replace("token=", ""))
            .buildAsync(URI.create("ws://" + server.getAuthority() + "/socket"), this)
            .join();
  }

  /** Completes with the milliseconds until the rows have come. */
  synchronized CompletableFuture<Double> ask(OrderBook.Choice newChoice, int newFirst) {
    choice = newChoice;
    first = newFirst;
    answer = new CompletableFuture<>();
    String message =
        """
        {"op": "viewport", "id": "v", "tag": %d, "table": "orders", "first": %d, "count": %d,
         "sort": [{"column": "%s", "descending": %b}], "filter": {"quantity": "!%d"}}
        """
            .formatted(
                ++tag,
                first,
                ROWS,
                OrderBook.COLUMNS.get(choice.column()),
                choice.descending(),
                choice.withoutQuantity());
    askedAt = System.nanoTime();
    Future<WebSocket> unused = socket.sendText(message, true);
    return answer;
  }

  synchronized boolean isWaiting() {
    return !answer.isDone();
  }

  synchronized OrderBook.Choice choice() {
    return choice;
  }

  synchronized int first() {
    return first;
  }

  synchronized List<List<String>> rows() {
    return List.copyOf(rows.values());
  }

  /** How much it has been sent. All of it is ASCII. */
  synchronized long bytes() {
    return characters;
  }

  @Override
  public synchronized @Nullable CompletionStage<?> onText(
      WebSocket from, CharSequence part, boolean last) {
    characters += part.length();
    parts.append(part);
    if (last) {
      try {
        take(JSON.readTree(parts.toString()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      parts.setLength(0);
    }
    from.request(1);
    return null;
  }

  private void take(JsonNode message) {
    if (message.has("reason")) {
      answer.completeExceptionally(new IllegalStateException("the server said " + message));
    } else if (message.has("order")) {
      Map<String, List<String>> now = new LinkedHashMap<>();
      for (JsonNode id : message.get("order")) {
        JsonNode cells = message.get("cells").get(id.asText());
        now.put(
            id.asText(),
            cells == null
                ? requireNonNull(rows.get(id.asText()))
                : cells.valueStream().map(JsonNode::asText).toList());
      }
      rows = now;
      if (message.get("tag").asLong() == tag) {
        answer.complete((System.nanoTime() - askedAt) / 1e6);
      }
    }
  }

  @Override
  public void close() {
    socket.abort();
  }
}

package dev.tenon.server;

import static dev.tenon.server.Application.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.serve.ViewServer;
import dev.tenon.server.http.Gate;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessTest {
  private static final String TOKEN = "a-token-of-my-own-choice";

  private ServedDesk desk;

  @BeforeEach
  void define(@TempDir Path directory) throws IOException {
    desk =
        new ServedDesk(
            directory, "tables: {log: {kafka: '${D}log', format: json, columns: {n: INT}}}");
  }

  @AfterEach
  void stop() throws IOException {
    desk.close();
  }

  @Test
  void needsItsOwnHostAndOriginAndTheTokenOfThisStart() throws IOException {
    try (ViewServer server = desk.serve(ViewServer.Options.ON_A_FREE_PORT);
        ViewServer other = desk.serve(ViewServer.Options.ON_A_FREE_PORT)) {
      int port = server.address().getPort();
      String host = "Host: localhost:" + port;
      String token = "Authorization: Bearer " + server.address().getFragment().substring(6);
      String othersToken = "Authorization: Bearer " + other.address().getFragment().substring(6);

      assertThat(get(port, "/", host))
          .contains(" 200 ", "default-src 'none'", "frame-ancestors 'none'", "nosniff");
      assertThat(get(port, "/", "Host: elsewhere.invalid:" + port)).contains(" 403 ");
      assertThat(get(port, "/page/main.js", host)).contains(" 404 ");
      assertThat(get(port, "/export/guess", host)).contains(" 404 ");
      assertThat(upgrade(port, host, token, "Origin: http://localhost:" + port)).contains(" 101 ");
      assertThat(upgrade(port, host)).contains(" 401 ");
      assertThat(upgrade(port, host, othersToken)).contains(" 401 ");
      assertThat(upgrade(port, host, token, "Origin: http://localhost:1")).contains(" 403 ");
      assertThat(upgrade(port, host, token, "Origin: null")).contains(" 403 ");
      assertThat(server.address().getHost()).isEqualTo("127.0.0.1");
    }
  }

  @Test
  void behindAProxyItAlsoTakesThePublicNameAndAGivenToken() throws IOException {
    int port;
    try (ViewServer free = desk.serve(ViewServer.Options.ON_A_FREE_PORT)) {
      port = free.address().getPort();
    }
    URI url = URI.create("https://desk.invalid/tenon");
    try (ViewServer server = desk.serve(new ViewServer.Options("127.0.0.1", port, url, TOKEN, 1))) {
      assertThat(server.address()).hasToString("https://desk.invalid/tenon/");
      assertThat(
              upgrade(
                  port,
                  "Host: desk.invalid",
                  "Origin: https://desk.invalid",
                  "Sec-WebSocket-Protocol: tenon.v1, token." + TOKEN))
          .contains(" 101 ", "tenon.v1")
          .doesNotContain(TOKEN);
    }
  }

  @Test
  void refusesAViewerPastTheLimitUntilAnotherLeaves() {
    try (ViewServer server = desk.serve(new ViewServer.Options("127.0.0.1", 0, null, null, 1))) {
      try (Application first = new Application(server)) {
        eventually(() -> first.last("hello"));
        try (Application second = new Application(server)) {
          assertThat(second.closing)
              .succeedsWithin(ServedDesk.PATIENCE)
              .isEqualTo("1013 the server has its limit of 1 viewers");
        }
      }
      eventually(
          () -> {
            try (Application third = new Application(server)) {
              eventually(
                  () -> assertThat(third.closing.isDone() || !third.messages.isEmpty()).isTrue());
              third.last("hello");
            }
          });
    }
  }

  @Test
  void refusesOptionsThatCannotWork() {
    assertThatThrownBy(
            () ->
                new Gate(
                    new ViewServer.Options("0.0.0.0", 0, null, null, 1),
                    InetAddress.getByAddress(new byte[4])))
        .hasMessageContaining("add --public-url");
    assertThatThrownBy(() -> desk.serve(new ViewServer.Options("127.0.0.1", 0, null, "short", 1)))
        .hasMessageContaining("TENON_TOKEN must be");
    assertThatThrownBy(
            () -> desk.serve(new ViewServer.Options("127.0.0.1", 0, URI.create("desk"), null, 1)))
        .hasMessageContaining("--public-url must be");
    try (ViewServer server = desk.serve(ViewServer.Options.ON_A_FREE_PORT)) {
      int port = server.address().getPort();
      assertThatThrownBy(() -> desk.serve(new ViewServer.Options("127.0.0.1", port, null, null, 1)))
          .hasMessageContainingAll("cannot listen on 127.0.0.1:" + port, "--port");
    }
  }

  private static String upgrade(int port, String... headers) throws IOException {
    return get(
        port,
        "/socket",
        String.join("\r\n", headers),
        "Connection: Upgrade",
        "Upgrade: websocket",
        "Sec-WebSocket-Version: 13",
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==");
  }

  /** The head of the response. Java's own client would not let a test set these headers. */
  private static String get(int port, String path, String... headers) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      String request = "GET " + path + " HTTP/1.1\r\n" + String.join("\r\n", headers) + "\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
          .lines()
          .takeWhile(line -> !line.isEmpty())
          .collect(Collectors.joining("\n"));
    }
  }
}

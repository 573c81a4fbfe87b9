package dev.tenon.server.http;

import dev.tenon.schemas.UserException;
import dev.tenon.server.table.EventLoop;
import dev.tenon.server.table.TableSnapshot;
import dev.tenon.server.viewer.TableExport;
import dev.tenon.server.viewer.Viewers;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;

/** Answers every request: the page's files, which hold no data; the socket; and exports. */
public final class Routes extends Handler.Abstract {
  private static final String PROTOCOL = "tenon.v1";
  private static final String EXPORTS = "/export/";
  private static final int EXPORTS_AT_ONCE = 2;
  private static final Pattern PAGE_FILE = Pattern.compile("/[a-z]+\\.(html|js|css|svg)");
  private static final Map<String, String> MEDIA_TYPES =
      Map.of(
          "html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");
  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
              + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
              + " require-trusted-types-for 'script'",
          "X-Content-Type-Options",
          "nosniff",
          "Referrer-Policy",
          "no-referrer",
          "Cross-Origin-Resource-Policy",
          "same-origin",
          "Cache-Control",
          "no-store");

  private final Gate gate;
  private final ServerWebSocketContainer sockets;
  private final Viewers viewers;
  private final EventLoop loop;
  private final int mostViewers;
  private final Semaphore exporting = new Semaphore(EXPORTS_AT_ONCE);

  public Routes(
      Gate gate,
      ServerWebSocketContainer sockets,
      Viewers viewers,
      EventLoop loop,
      int mostViewers) {
    this.gate = gate;
    this.sockets = sockets;
    this.viewers = viewers;
    this.loop = loop;
    this.mostViewers = mostViewers;
  }

  private record Exchange(Request request, Response response, Callback callback) {
    void refuse(int status, String reason) {
      response.setStatus(status);
      response.getHeaders().put(HttpHeader.CONTENT_TYPE, "text/plain; charset=utf-8");
      Content.Sink.write(response, true, reason + "\n", callback);
    }
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) throws IOException {
    Exchange exchange = new Exchange(request, response, callback);
    HEADERS.forEach(response.getHeaders()::put);
    String path = Request.getPathInContext(request);
    Optional<String> objection = gate.objection(request);
    if (objection.isPresent()) {
      exchange.refuse(HttpStatus.FORBIDDEN_403, objection.get());
    } else if (!HttpMethod.GET.is(request.getMethod())) {
      exchange.refuse(HttpStatus.METHOD_NOT_ALLOWED_405, "only GET is answered");
    } else if (path.equals("/socket")) {
      connect(exchange);
    } else if (path.startsWith(EXPORTS)) {
      export(path.substring(EXPORTS.length()), exchange);
    } else {
      sendFile(path.equals("/") ? "/index.html" : path, exchange);
    }
    return true;
  }

  private void connect(Exchange exchange) {
    if (!gate.hasToken(exchange.request())) {
      exchange.response().getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
      exchange.refuse(HttpStatus.UNAUTHORIZED_401, "the token is missing or wrong");
      return;
    }
    boolean upgraded =
        sockets.upgrade(
            (request, response, callback) -> {
              if (request.hasSubProtocol(PROTOCOL)) {
                response.setAcceptedSubProtocol(PROTOCOL);
              }
              // Compression would run on the event loop.
              response.setExtensions(List.of());
              return new ViewerSocket(viewers, loop, mostViewers);
            },
            exchange.request(),
            exchange.response(),
            exchange.callback());
    if (!upgraded) {
      exchange.refuse(HttpStatus.UPGRADE_REQUIRED_426, "this is a WebSocket");
    }
  }

  private void export(String secret, Exchange exchange) throws IOException {
    TableExport export = onLoop(() -> viewers.claim(secret)).orElse(null);
    if (export == null) {
      exchange.refuse(HttpStatus.NOT_FOUND_404, "there is no such export, or it has been fetched");
    } else if (!exporting.tryAcquire()) {
      exchange.refuse(
          HttpStatus.SERVICE_UNAVAILABLE_503,
          "the server is writing its limit of %d exports; try again".formatted(EXPORTS_AT_ONCE));
    } else {
      try {
        write(export, onLoop(export::snapshot), exchange);
      } catch (UserException e) {
        exchange.refuse(HttpStatus.SERVICE_UNAVAILABLE_503, e.getMessage());
      } finally {
        exporting.release();
      }
    }
  }

  private static void write(TableExport export, TableSnapshot rows, Exchange exchange)
      throws IOException {
    exchange
        .response()
        .getHeaders()
        .put(HttpHeader.CONTENT_TYPE, export.mediaType())
        .put("Content-Disposition", "attachment; filename=\"" + export.fileName() + '"');
    // Closed only after the last row, so that a file which is cut short fails to download.
    OutputStream out =
        new BufferedOutputStream(Content.Sink.asOutputStream(exchange.response()), 1 << 16);
    export.write(rows, out);
    out.close();
    exchange.callback().succeeded();
  }

  private <T> T onLoop(Supplier<T> task) {
    try {
      return CompletableFuture.supplyAsync(task, loop).orTimeout(30, TimeUnit.SECONDS).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof UserException refusal ? refusal : e;
    }
  }

  private static void sendFile(String path, Exchange exchange) throws IOException {
    Matcher name = PAGE_FILE.matcher(path);
    try (InputStream file =
        name.matches() ? Routes.class.getResourceAsStream("/dev/tenon/server/page" + path) : null) {
      if (file == null) {
        exchange.refuse(HttpStatus.NOT_FOUND_404, "there is no such page");
        return;
      }
      exchange
          .response()
          .getHeaders()
          .put(HttpHeader.CONTENT_TYPE, MEDIA_TYPES.get(name.group(1)) + "; charset=utf-8");
      exchange.response().write(true, ByteBuffer.wrap(file.readAllBytes()), exchange.callback());
    }
  }
}

package dev.tenon.server;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.serve.ViewServer;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.schemas.UserException;
import dev.tenon.server.http.Gate;
import dev.tenon.server.http.Routes;
import dev.tenon.server.table.EventLoop;
import dev.tenon.server.table.ServedTable;
import dev.tenon.server.viewer.ViewerLimits;
import dev.tenon.server.viewer.Viewers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Map;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.HostPort;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;

/** Puts the server's parts together, and listens. */
public final class JettyViewServer implements ViewServer {
  /** What the system holds for a viewer that does not read is stale by the time that it does. */
  private static final int SEND_BUFFER_BYTES = 64 << 10;

  private final Server jetty = new Server();
  private final EventLoop loop = new EventLoop();
  private final Viewers viewers;
  private final URI address;

  /** Gives the tables half of the heap. */
  public static final class Starter implements ViewServer.Provider {
    @Override
    public ViewServer start(Pipeline pipeline, Options options, Terminal terminal) {
      return new JettyViewServer(pipeline, options, terminal, HeapBudget.part(2));
    }
  }

  JettyViewServer(Pipeline pipeline, Options options, Terminal terminal, long tableBytes) {
    if (options.mostViewers() < 1) {
      throw new UserException("--max-viewers must be at least 1");
    }
    InetAddress listening = resolve(options.host());
    Gate gate = new Gate(options, listening);
    Map<String, ServedTable> tables = ServedTable.allOf(pipeline, terminal);
    if (tables.isEmpty()) {
      throw new UserException(
          "cannot serve " + pipeline.name() + ": none of its tables is in a topic");
    }
    new KafkaClients(pipeline.live()).connect().close();
    ServerConnector connector = listen(listening, options);
    if (!listening.isLoopbackAddress()) {
      terminal.warn(
          "rows and the token cross the network in the clear; put TLS and a login in front");
    }
    address = address(options, connector.getLocalPort(), gate.token());
    viewers = new Viewers(pipeline, tables, loop, tableBytes);
    ServerWebSocketContainer sockets = ServerWebSocketContainer.ensure(jetty);
    sockets.setMaxTextMessageSize(ViewerLimits.MESSAGE_BYTES);
    jetty.addConnector(connector);
    jetty.setHandler(new Routes(gate, sockets, viewers, loop, options.mostViewers()));
    LifeCycle.start(jetty);
  }

  private static InetAddress resolve(String host) {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw new UserException(
          "cannot listen on " + UserException.quote(host) + ": it is no address", e);
    }
  }

  private ServerConnector listen(InetAddress host, Options options) {
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    ServerConnector connector = new ServerConnector(jetty, new HttpConnectionFactory(http));
    connector.setHost(host.getHostAddress());
    connector.setPort(options.port());
    connector.setAcceptedSendBufferSize(SEND_BUFFER_BYTES);
    try {
      connector.open();
      return connector;
    } catch (IOException | IllegalArgumentException e) {
      throw new UserException(
              "cannot listen on %s: %s"
                  .formatted(options, requireNonNullElse(e.getCause(), e).getMessage()),
              e)
          .hint("choose another --port, or 0 for a free one");
    }
  }

  /** The token is in the fragment, which a browser sends to no server or proxy. */
  private static URI address(Options options, int port, String token) {
    String page =
        options.publicUrl() != null
            ? options.publicUrl().toString().replaceFirst("/*$", "/")
            : "http://%s:%d/".formatted(HostPort.normalizeHost(options.host()), port);
    return URI.create(options.token() == null ? page + "#token=" + token : page);
  }

  @Override
  public URI address() {
    return address;
  }

  @Override
  public void close() {
    try (loop;
        viewers) {
      LifeCycle.stop(jetty);
    }
  }
}

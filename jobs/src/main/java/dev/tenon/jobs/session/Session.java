package dev.tenon.jobs.session;

import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A client's temporary tables in a running pipeline. It sends heartbeats by itself, and closing it
 * deletes its rows. Any thread may call it, the listener's included.
 *
 * <pre>{@code
 * try (Session session = Session.open(SessionSettings.of("trading", kafka), listener)) {
 *   SessionJoin ticket = session.join("ticket", JoinRequest.to("prices").on("ric").key("id"));
 *   ticket.put(Map.of("id", 1, "ric", "VOD.L", "quantity", 500));
 *   // The listener hears the row with its price, and again after every tick.
 * }
 * }</pre>
 */
public final class Session implements AutoCloseable {
  private final String id = UUID.randomUUID().toString();
  private final SessionClient client;
  private final SessionListener listener;
  private final Runnable afterClose;
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
  private volatile boolean closed;

  Session(SessionClient client, SessionListener listener, Runnable afterClose) {
    this.client = client;
    this.listener = listener;
    this.afterClose = afterClose;
  }

  /**
   * Opens a session with connections of its own; many do better with one {@link SessionClient}. An
   * unreachable broker, or a pipeline that has never run, is a {@link UserException}.
   */
  public static Session open(SessionSettings settings, SessionListener listener) {
    SessionClient client = SessionClient.connect(settings);
    return client.open(listener, client::close);
  }

  /** The id that keys this session's commands, and is part of its results' keys. */
  public String id() {
    return id;
  }

  /** Starts an empty table under a name that this session is not using. */
  public SessionJoin join(String name, JoinRequest request) {
    send(
        Map.of(
            "op",
            "join",
            "join",
            name,
            "right",
            request.right(),
            "on",
            request.on(),
            "key",
            request.key(),
            "how",
            Choices.spell(request.how())));
    return new SessionJoin(this, name);
  }

  /** Waits until Kafka has every command sent so far, and throws if it refused one. */
  public void flush() {
    client.flush();
    throwFailure();
  }

  /** Tells the job to delete this session's rows. The listener does not hear those deletes. */
  @Override
  public void close() {
    if (closed) {
      return;
    }
    try {
      end();
    } finally {
      afterClose.run();
    }
    throwFailure();
  }

  synchronized void end() {
    if (!closed) {
      closed = true;
      client.forget(this);
      client.transmit(this, Map.of("op", "close"));
    }
  }

  synchronized void send(Map<String, ?> command) {
    throwFailure();
    if (closed) {
      throw new IllegalStateException("the session is closed");
    }
    client.transmit(this, command);
    throwFailure();
  }

  synchronized void heartbeat() {
    try {
      if (isLive()) {
        client.transmit(this, Map.of("op", "heartbeat"));
      }
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  void fail(RuntimeException cause) {
    if (failure.compareAndSet(null, cause) && !closed) {
      client.report(listener, cause);
    }
  }

  SessionListener listener() {
    return listener;
  }

  boolean isLive() {
    return !closed && failure.get() == null;
  }

  private void throwFailure() {
    RuntimeException failed = failure.get();
    if (failed != null) {
      throw new IllegalStateException("the session has failed: " + failed.getMessage(), failed);
    }
  }
}

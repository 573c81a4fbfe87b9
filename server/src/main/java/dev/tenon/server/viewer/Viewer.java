package dev.tenon.server.viewer;

import static dev.tenon.server.viewer.ViewerRequest.need;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One connection's subscriptions. It writes one message at a time, and makes the next only when the
 * last has left, so nothing piles up for a slow viewer. Only the event loop calls it.
 */
public final class Viewer {
  private static final long TICK_NANOS = Duration.ofMillis(100).toNanos();

  private final Viewers all;
  private final Wire wire;

  /** In the order in which they have their turns. */
  private final Map<String, Turn> subscriptions = new LinkedHashMap<>();

  private final Deque<ObjectNode> replies = new ArrayDeque<>();
  private @Nullable ObjectNode statusSent;
  private @Nullable Runnable readNext;
  private boolean writing;
  private boolean closed;

  /** The connection's sending side. */
  public interface Wire {
    /** Starts to send, and has the event loop run {@code sent} when the message has left. */
    void send(String message, Runnable sent);
  }

  private static final class Turn {
    final Subscription subscription;
    long due = System.nanoTime();

    Turn(Subscription subscription) {
      this.subscription = subscription;
    }
  }

  Viewer(Viewers all, Wire wire, ObjectNode greeting) {
    this.all = all;
    this.wire = wire;
    replies.add(greeting);
  }

  /** Carries out a message, and runs {@code ready} when it can take another. */
  public void receive(String message, Runnable ready) {
    if (closed) {
      return;
    }
    readNext = ready;
    ObjectNode error = Subscription.message("error");
    try {
      ViewerRequest request = ViewerRequest.parse(message);
      error.put("id", request.id()).put("tag", request.tag());
      carryOut(request);
    } catch (UserException e) {
      replies.add(error.put("reason", e.getMessage()));
    } catch (ViewportRequest.BadFilter e) {
      replies.add(error.put("reason", e.getMessage()).put("column", e.column));
    }
    flush();
  }

  public void close() {
    closed = true;
    subscriptions.values().forEach(turn -> turn.subscription.close());
    subscriptions.clear();
    all.forget(this);
  }

  /** Sends the next message that is due, unless the last is still on its way. */
  void flush() {
    ObjectNode message = writing || closed ? null : next();
    if (message != null) {
      writing = true;
      wire.send(
          message.toString(),
          () -> {
            writing = false;
            flush();
          });
    }
    // A viewer that does not read its replies is not listened to, so they cannot pile up either.
    if (readNext != null && replies.isEmpty()) {
      Runnable ready = readNext;
      readNext = null;
      ready.run();
    }
  }

  @SuppressWarnings("ReferenceEquality") // each second has its own status, also if it is the same
  private @Nullable ObjectNode next() {
    if (!replies.isEmpty()) {
      return replies.remove();
    }
    if (statusSent != all.status()) {
      statusSent = all.status();
      return statusSent;
    }
    long now = System.nanoTime();
    for (Map.Entry<String, Turn> entry : List.copyOf(subscriptions.entrySet())) {
      String id = entry.getKey();
      Turn turn = entry.getValue();
      ObjectNode message = now - turn.due < 0 ? null : turn.subscription.next();
      if (message != null) {
        turn.due = now + TICK_NANOS;
        subscriptions.remove(id);
        subscriptions.put(id, turn);
        return message.put("id", id);
      }
    }
    return null;
  }

  private void carryOut(ViewerRequest request) {
    ViewerRequest.Op op = request.operation();
    String id = request.checkedId();
    switch (op) {
      case VIEWPORT -> show(id, ViewportRequest.of(request, all.tables()));
      case EXPORT -> export(find(id, Viewport.class, "viewport"), request);
      case TICKET ->
          open(id, () -> all.desk().open(all.tables().served(need("table", request.table()))));
      case PUT ->
          find(id, ViewerTicket.class, "ticket")
              .put(need("line", request.line()), request.tag(), need("row", request.row()));
      case DELETE -> find(id, ViewerTicket.class, "ticket").delete(need("line", request.line()));
      case OVERVIEW -> open(id, all.job()::overview);
      case CLOSE ->
          Optional.ofNullable(subscriptions.remove(id))
              .ifPresent(turn -> turn.subscription.close());
    }
  }

  private void show(String id, ViewportRequest request) {
    Turn turn = subscriptions.get(id);
    if (turn != null
        && turn.subscription instanceof Viewport viewport
        && viewport.request().table().name().equals(request.table().name())) {
      viewport.move(request);
      turn.due = System.nanoTime();
    } else {
      open(id, () -> new Viewport(all.tables().open(request.table()), request));
    }
  }

  private void export(Viewport viewport, ViewerRequest request) {
    TableExport.Kind kind =
        Choices.pick(
            "format",
            requireNonNullElse(request.format(), "csv"),
            List.of(TableExport.Kind.values()));
    replies.add(
        Subscription.message("export")
            .put("id", request.id())
            .put("tag", request.tag())
            .put("url", "export/" + all.offer(this, new TableExport(viewport, kind))));
  }

  /** Takes the place of what the id stood for, unless it is refused. */
  private void open(String id, Supplier<Subscription> opener) {
    if (!subscriptions.containsKey(id)) {
      ViewerLimits.check(
          subscriptions.size() + 1,
          ViewerLimits.SUBSCRIPTIONS,
          "viewports and tickets on a connection");
    }
    Turn old = subscriptions.put(id, new Turn(opener.get()));
    if (old != null) {
      old.subscription.close();
    }
  }

  private <T> T find(String id, Class<T> type, String what) {
    Turn turn = subscriptions.get(id);
    if (turn == null || !type.isInstance(turn.subscription)) {
      throw new UserException("no %s is open as %s".formatted(what, UserException.quote(id)));
    }
    return type.cast(turn.subscription);
  }
}

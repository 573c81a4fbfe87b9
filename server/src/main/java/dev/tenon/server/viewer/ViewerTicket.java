package dev.tenon.server.viewer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.jobs.session.JoinRequest;
import dev.tenon.jobs.session.Session;
import dev.tenon.jobs.session.SessionJoin;
import dev.tenon.jobs.session.SessionJson;
import dev.tenon.jobs.session.SessionListener;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.JoinKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A viewer's lines, joined to a table by a session of its own. The event loop edits the lines, the
 * {@link TicketDesk} brings the session into step with them, and the session's thread brings the
 * answers. So a session that fails or expires is made again from the lines.
 *
 * <p>Each version of a line is a row with a new key in the session. An answer or refusal therefore
 * belongs to exactly one version, and those for a replaced one are dropped.
 */
final class ViewerTicket implements Subscription, SessionListener {
  private static final String VERSION = "_version";

  private final JoinRequest request;
  private final Runnable wakeDesk;
  private final Map<Long, Version> byLine = new HashMap<>();
  private final Map<Long, Version> byNumber = new LinkedHashMap<>();
  private final Map<Long, ObjectNode> answers = new LinkedHashMap<>();

  /** The versions that the session has been given. */
  private final Set<Long> given = new HashSet<>();

  private long versions;
  private @Nullable Session session;
  private boolean sessionFailed;
  private @Nullable String trouble;
  private boolean troubleIsNew = true;
  private boolean closed;

  private record Version(long number, long line, long tag, Map<String, @Nullable Object> row) {}

  ViewerTicket(String table, List<String> on, Runnable wakeDesk) {
    this.request = new JoinRequest(table, on, List.of(VERSION), JoinKind.LEFT);
    this.wakeDesk = wakeDesk;
  }

  synchronized void put(long line, long tag, Map<String, @Nullable Object> cells) {
    ViewerLimits.check(answers.size(), 2 * ViewerLimits.TICKET_LINES, "unread answers");
    delete(line);
    Map<String, @Nullable Object> row = new LinkedHashMap<>(cells);
    Version version = new Version(++versions, line, tag, row);
    try {
      ViewerLimits.check(byLine.size() + 1, ViewerLimits.TICKET_LINES, "lines in a ticket");
      ViewerLimits.check(SessionJson.write(row).length, ViewerLimits.LINE_BYTES, "bytes in a line");
      if (row.containsKey(VERSION)) {
        throw new UserException(
            "in column \"%s\", the name is the server's own".formatted(VERSION));
      }
      row.put(VERSION, version.number());
      byLine.put(line, version);
      byNumber.put(version.number(), version);
    } catch (UserException | IllegalArgumentException e) {
      refuse(version, String.valueOf(e.getMessage()));
    }
  }

  synchronized void delete(long line) {
    Version old = byLine.remove(line);
    if (old != null) {
      byNumber.remove(old.number());
    }
    answers.remove(line);
    wakeDesk.run();
  }

  @Override
  public synchronized @Nullable ObjectNode next() {
    if (answers.isEmpty() && !troubleIsNew) {
      return null;
    }
    ObjectNode message = Subscription.message("lines").put("trouble", trouble);
    message.putArray("lines").addAll(answers.values());
    answers.clear();
    troubleIsNew = false;
    return message;
  }

  @Override
  public synchronized void close() {
    closed = true;
    wakeDesk.run();
  }

  /** For the desk: sends what the session lacks. Returns false once the ticket has ended. */
  boolean bringIntoStep(Function<SessionListener, Session> opener) {
    boolean ended;
    boolean endsSession;
    synchronized (this) {
      ended = closed;
      endsSession = closed || sessionFailed;
      sessionFailed = false;
    }
    try {
      if (endsSession) {
        endSession();
      } else {
        send(opener);
      }
    } catch (RuntimeException e) {
      failed(e);
    }
    return !ended;
  }

  private void endSession() {
    Session old = session;
    session = null;
    synchronized (this) {
      given.clear();
    }
    try {
      if (old != null) {
        old.close();
      }
    } catch (IllegalStateException alreadyReported) {
      // Closing a failed session throws the failure again.
    }
  }

  /** Kafka may block, so the lock is held only while the differences are worked out. */
  private void send(Function<SessionListener, Session> opener) {
    if (session == null) {
      session = opener.apply(this);
      setTrouble(null);
    }
    List<Long> gone;
    List<Version> added;
    synchronized (this) {
      gone = given.stream().filter(number -> !byNumber.containsKey(number)).toList();
      added =
          byNumber.values().stream().filter(version -> !given.contains(version.number())).toList();
      given.clear();
      given.addAll(byNumber.keySet());
    }
    if (gone.isEmpty() && added.isEmpty()) {
      return;
    }
    // The same join again changes nothing, and opens it again if the session had expired.
    SessionJoin join = session.join("ticket", request);
    gone.forEach(number -> join.delete(Map.of(VERSION, number)));
    for (Version version : added) {
      try {
        join.put(version.row());
      } catch (UserException e) {
        refuse(version, e.getMessage());
      }
    }
  }

  @Override
  public synchronized void changed(RowChange change) {
    Version version = current(change.key());
    Map<String, @Nullable Object> row = change.row();
    if (version == null) {
      return;
    }
    ObjectNode answer = answer(version);
    if (row == null) {
      // Nobody deleted it, so the session has expired.
      answer.putNull("row");
      given.remove(version.number());
      wakeDesk.run();
    } else {
      ObjectNode cells = answer.putObject("row");
      row.forEach(
          (name, value) -> cells.put(name, ViewerLimits.shortened(SessionJson.text(value))));
      cells.remove(VERSION);
      setTrouble(null);
    }
  }

  @Override
  public synchronized void rejected(Rejection rejection) {
    Map<String, @Nullable Object> command;
    try {
      command = SessionJson.object(requireNonNullElse(rejection.command(), "{}").getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (!(command.get("row") instanceof Map<?, ?> row)) {
      setTrouble(rejection.reason());
    } else if (current(row) != null) {
      refuse(requireNonNull(current(row)), rejection.reason());
    }
  }

  @Override
  public synchronized void failed(RuntimeException failure) {
    sessionFailed = true;
    setTrouble(requireNonNullElse(failure.getMessage(), failure.toString()));
  }

  private @Nullable Version current(Map<?, ?> row) {
    return row.get(VERSION) instanceof Number number ? byNumber.get(number.longValue()) : null;
  }

  private synchronized void refuse(Version version, String reason) {
    if (byLine.getOrDefault(version.line(), version).number() != version.number()) {
      return;
    }
    delete(version.line());
    ObjectNode answer = answer(version).put("refused", reason);
    for (String column : version.row().keySet()) {
      String blame = "in column " + UserException.quote(column) + ", ";
      if (reason.startsWith(blame)) {
        answer.put("refused", reason.substring(blame.length())).put("column", column);
      }
    }
  }

  /** Starts a line's answer, in place of any that the viewer has not been sent yet. */
  private ObjectNode answer(Version version) {
    ObjectNode answer =
        JsonNodeFactory.instance.objectNode().put("line", version.line()).put("tag", version.tag());
    answers.put(version.line(), answer);
    return answer;
  }

  private synchronized void setTrouble(@Nullable String reason) {
    troubleIsNew |= !Objects.equals(trouble, reason);
    trouble = reason;
  }
}

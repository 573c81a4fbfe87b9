package dev.tenon.jobs.session;

import java.util.Map;

/**
 * One temporary table of a session, and its join. The methods return before the job has answered:
 * rows and refusals reach the session's listener.
 */
public final class SessionJoin {
  private final Session session;
  private final String name;

  SessionJoin(Session session, String name) {
    this.session = session;
    this.name = name;
  }

  /** Adds a row, or replaces the one with its key. Times are sent as ISO 8601 text. */
  public void put(Map<String, ?> row) {
    session.send(Map.of("op", "put", "join", name, "row", row));
  }

  /** Deletes the row that has these key columns. */
  public void delete(Map<String, ?> key) {
    session.send(Map.of("op", "delete", "join", name, "row", key));
  }

  /** Deletes all rows, and frees the name. */
  public void drop() {
    session.send(Map.of("op", "drop", "join", name));
  }
}

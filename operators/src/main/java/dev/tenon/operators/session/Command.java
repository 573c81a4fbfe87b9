package dev.tenon.operators.session;

import java.util.Map;

/** A command whose form has been checked. */
sealed interface Command {
  /** The commands' names. */
  enum Op {
    JOIN,
    PUT,
    DELETE,
    DROP,
    HEARTBEAT,
    CLOSE
  }

  /** Opens a join. */
  record Open(String join, JoinDefinition definition) implements Command {}

  /** Adds or replaces a row, given as each member's JSON. */
  record Put(String join, Map<String, String> row) implements Command {}

  /** Deletes the row that has this row's key. */
  record Delete(String join, Map<String, String> row) implements Command {}

  /** Ends a join. */
  record Drop(String join) implements Command {}

  /** Keeps a session alive. */
  record Heartbeat() implements Command {}

  /** Ends a session. */
  record Close() implements Command {}
}

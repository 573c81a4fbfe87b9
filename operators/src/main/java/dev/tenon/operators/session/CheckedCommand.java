package dev.tenon.operators.session;

import java.util.Map;

/** A command whose form has been checked. */
sealed interface CheckedCommand {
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
  record Open(String join, JoinDefinition definition) implements CheckedCommand {}

  /** Adds or replaces a row, given as each member's JSON. */
  record Put(String join, Map<String, String> row) implements CheckedCommand {}

  /** Deletes the row that has this row's key. */
  record Delete(String join, Map<String, String> row) implements CheckedCommand {}

  /** Ends a join. */
  record Drop(String join) implements CheckedCommand {}

  /** Keeps a session alive. */
  record Heartbeat() implements CheckedCommand {}

  /** Ends a session. */
  record Close() implements CheckedCommand {}
}

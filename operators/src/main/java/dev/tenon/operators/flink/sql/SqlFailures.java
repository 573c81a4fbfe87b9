package dev.tenon.operators.flink.sql;

import java.util.Objects;

/** Words for what went wrong in Flink SQL. */
public final class SqlFailures {
  private SqlFailures() {}

  /** The first line of the deepest message, without positions in text that the user never saw. */
  public static String reason(Throwable failure) {
    String message = failure.toString();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      message = Objects.toString(cause.getMessage(), message);
    }
    return message
        .strip()
        .lines()
        .findFirst()
        .orElse("")
        .replaceAll(" at line \\d+, column \\d+", "");
  }
}

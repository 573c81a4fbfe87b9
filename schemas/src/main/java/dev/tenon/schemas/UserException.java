package dev.tenon.schemas;

import static java.util.Objects.requireNonNull;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The command, the pipeline or the data is at fault. The message says what failed and where; lines
 * after the first say what to do.
 */
public final class UserException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean placed;

  public UserException(String message) {
    this(message, null, false);
  }

  public UserException(String message, Throwable cause) {
    this(message, cause, false);
  }

  private UserException(String message, @Nullable Throwable cause, boolean placed) {
    super(message, cause);
    this.placed = placed;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  /** Puts a place such as {@code trades.csv:17} in front, unless a closer one is there already. */
  public UserException at(String place) {
    return placed || place.isEmpty()
        ? this
        : new UserException(place + ": " + getMessage(), this, true);
  }

  /** Adds a line that says what to do. */
  public UserException hint(String advice) {
    return new UserException(getMessage() + "\n  " + advice, this, placed);
  }

  /** Quotes a user's value for a message, cut short where it is long. */
  public static String quote(String value) {
    return '"' + (value.length() > 80 ? value.substring(0, 80) + "..." : value) + '"';
  }

  /** With each line of advice rewritten. */
  public UserException advising(UnaryOperator<String> rewrite) {
    String[] parts = getMessage().split("\n", 2);
    return parts.length == 1
        ? this
        : new UserException(parts[0] + "\n" + rewrite.apply(parts[1]), this, placed);
  }

  /** An argument as advice spells it, so that it can be pasted into a shell. */
  public static String shellWord(String text) {
    return text.matches("[\\w=.,/:-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}

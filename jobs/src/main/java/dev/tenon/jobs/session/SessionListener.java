package dev.tenon.jobs.session;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hears a session's results. The calls come one at a time, from a thread of the session's own. */
public interface SessionListener {
  /** A row has appeared, changed or gone. */
  void changed(RowChange change);

  /** The job refused one of this session's commands. The session goes on. */
  void rejected(Rejection rejection);

  /**
   * Kafka failed, or another method of this listener threw. Nothing more is heard, and the
   * session's methods throw from now on.
   */
  default void failed(RuntimeException failure) {}

  /**
   * A joined row. Values are those of JSON: Boolean, String, Integer, Long, BigInteger, BigDecimal,
   * List, Map or null.
   *
   * @param row null if the row has gone
   */
  record RowChange(
      String join,
      Map<String, @Nullable Object> key,
      @Nullable Map<String, @Nullable Object> row) {}

  /**
   * A command that changed nothing.
   *
   * @param command its text, if it had any
   */
  record Rejection(String reason, @Nullable String command) {}
}

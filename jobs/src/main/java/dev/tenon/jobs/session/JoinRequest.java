package dev.tenon.jobs.session;

import dev.tenon.schemas.spec.JoinKind;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a session's rows are joined to, as in {@code JoinRequest.to("prices").on("ric").key("id")}.
 *
 * @param right a joinable table or view
 * @param on the columns of the session's rows that hold the right table's key
 * @param key the columns that identify one of the session's rows
 * @param how left or inner
 */
public record JoinRequest(String right, List<String> on, List<String> key, JoinKind how) {
  public JoinRequest {
    on = List.copyOf(on);
    key = List.copyOf(key);
  }

  /** A left join. */
  public static JoinRequest to(String right) {
    return new JoinRequest(right, List.of(), List.of(), JoinKind.LEFT);
  }

  public JoinRequest on(String column, String... more) {
    return new JoinRequest(right, list(column, more), key, how);
  }

  public JoinRequest key(String column, String... more) {
    return new JoinRequest(right, on, list(column, more), how);
  }

  /** Shows a row only while the right table has its partner. */
  public JoinRequest inner() {
    return new JoinRequest(right, on, key, JoinKind.INNER);
  }

  private static List<String> list(String first, String[] more) {
    return Stream.concat(Stream.of(first), Arrays.stream(more)).toList();
  }
}

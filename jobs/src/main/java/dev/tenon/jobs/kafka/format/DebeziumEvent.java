package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonDocuments;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * One of Debezium's change events in JSON.
 *
 * @param before the row as it was, in JSON, if the database sent it
 * @param after the row as it is; null for a delete
 */
record DebeziumEvent(boolean inserts, byte @Nullable [] before, byte @Nullable [] after) {

  static DebeziumEvent read(byte[] json) {
    Map<String, String> members = JsonDocuments.members(json);
    String op = members.getOrDefault("op", "missing").replace("\"", "");
    if (!Set.of("c", "r", "u", "d").contains(op)) {
      throw new UserException(
          "cannot follow a Debezium event whose op is %s: only c, r, u and d change rows"
              .formatted(UserException.quote(op)));
    }
    byte[] after = op.equals("d") ? null : object(members, "after");
    if (after == null && !op.equals("d")) {
      throw new UserException("the Debezium event has no row under \"after\"");
    }
    return new DebeziumEvent(op.equals("c") || op.equals("r"), object(members, "before"), after);
  }

  /** The type of an event that is about rows of a type. */
  static RowType type(RowType row) {
    return RowType.of(new LogicalType[] {row, row}, new String[] {"before", "after"});
  }

  private static byte @Nullable [] object(Map<String, String> members, String name) {
    String text = members.get(name);
    return text == null || !text.startsWith("{") ? null : text.getBytes(UTF_8);
  }
}

package dev.tenon.operators.session;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.EquiJoin;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/**
 * Checks sessions' joins and rows, and makes changes of the {@link SharedView}'s left table of
 * them.
 */
final class SessionRows {
  private final Map<String, JoinableTable> joinable;
  private final RowWriter writer = new RowWriter(SharedView.LEFT);

  SessionRows(Map<String, JoinableTable> joinable) {
    this.joinable = joinable;
  }

  void check(JoinDefinition join) {
    table(join).spec(join);
  }

  /** As in any JSON table, a join column that is left out is null. */
  Change put(String id, JoinDefinition join, Map<String, String> row) {
    JoinableTable table = table(join);
    EquiJoin spec = table.spec(join);
    Map<String, String> members = new LinkedHashMap<>(row);
    join.on().forEach(column -> members.putIfAbsent(column, "null"));
    byte[] json = JsonText.object(members).getBytes(StandardCharsets.UTF_8);
    start(id);
    set(SharedView.LINK, table.link(spec, members));
    writer.set(SharedView.TABLE, StringData.fromString(join.right()));
    set(SharedView.MEMBERS, json);
    set(SharedView.NAMINGS, table.namings(spec, members.keySet()));
    writer.set(SharedView.KEPT, join.how().keepsUnmatchedLeft());
    return Change.put(writer.toBytes());
  }

  Change delete(String id) {
    start(id);
    return Change.delete(writer.toBytes());
  }

  private JoinableTable table(JoinDefinition join) {
    JoinableTable table = joinable.get(join.right());
    if (table == null) {
      throw new UserException(
              "the table %s is not joinable".formatted(UserException.quote(join.right())))
          .hint("sessions may join to " + Choices.offer(join.right(), joinable.keySet()));
    }
    return table;
  }

  private void start(String id) {
    writer.start();
    set(SharedView.ID, id.getBytes(StandardCharsets.UTF_8));
  }

  private void set(int field, byte @Nullable [] value) {
    if (value != null) {
      writer.setBytes(field, value, 0, value.length);
    }
  }
}

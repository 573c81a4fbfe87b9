package dev.tenon.operators.session;

import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.view.Views;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.EquiJoin;
import java.util.List;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * The one view behind all session joins. Its left table holds every session's rows as JSON; its
 * right table holds the rows of every joinable table. They meet on a link: a joinable table's name
 * and one of its keys.
 */
final class SharedView {
  static final int ID = 0;
  static final int LINK = 1;
  static final int TABLE = 2;
  static final int MEMBERS = 3;

  /** For each column of the joinable table, its {@link JoinableTable.Naming}. */
  static final int NAMINGS = 4;

  static final int KEPT = 5;
  static final int RIGHT_ROW = 6;
  static final int WIDTH = 7;

  static final TableSchema LEFT =
      TableSchema.of(
              "session rows",
              List.of(
                  bytes("id"),
                  bytes("link"),
                  Column.of("table", VarCharType.STRING_TYPE),
                  bytes("members"),
                  bytes("namings"),
                  Column.of("kept", new BooleanType())))
          .withKey(List.of("id"));

  static final TableSchema RIGHT =
      TableSchema.of("joinable rows", List.of(bytes("link"), bytes("row")))
          .withKey(List.of("link"));

  private SharedView() {}

  static LiveResult of(LiveStep step, LiveTable left, List<LiveTable> right) {
    return Views.joinLeftWhere(step, left, right, EquiJoin.on("link"), "kept");
  }

  private static Column bytes(String name) {
    return Column.of(name, new VarBinaryType(VarBinaryType.MAX_LENGTH));
  }
}

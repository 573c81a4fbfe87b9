package dev.tenon.operators.view;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.IntType;

/** Tables of nullable integers, which is all that the rules of a view need. */
public final class IntRows {
  private IntRows() {}

  public static TableSchema table(String name, String columns, String... key) {
    return TableSchema.of(
            name, Arrays.stream(columns.split(" ")).map(c -> Column.of(c, new IntType())).toList())
        .withKey(List.of(key));
  }

  public static Change put(Integer... values) {
    RowWriter writer =
        new RowWriter(
            TableSchema.of(
                "row",
                IntStream.range(0, values.length)
                    .mapToObj(i -> Column.of("c" + i, new IntType()))
                    .toList()));
    writer.start();
    for (int i = 0; i < values.length; i++) {
      writer.set(i, values[i]);
    }
    return Change.put(writer.toBytes());
  }

  public static Change delete(Integer... values) {
    return Change.delete(put(values).row());
  }

  public static List<Integer> values(Change change, TableSchema table) {
    BinaryRowData row = Rows.wrap(change.row(), table.width());
    return IntStream.range(0, table.width())
        .mapToObj(i -> row.isNullAt(i) ? null : (Integer) row.getInt(i))
        .toList();
  }

  public static List<Integer> key(List<Integer> row, TableSchema table) {
    return Arrays.stream(table.keyPositions()).mapToObj(row::get).toList();
  }

  /**
   * As in {@code +[1, 7]}, {@code -[1, null]} and {@code loaded}; history ends with its generation.
   */
  public static List<String> show(List<Change> changes, TableSchema table) {
    return changes.stream()
        .map(
            change ->
                change.kind() == Change.Kind.LOADED
                    ? "loaded"
                    : (change.kind() == Change.Kind.PUT ? "+" : "-")
                        + values(change, table)
                        + (change.history() == 0 ? "" : "@" + change.history()))
        .toList();
  }
}

package dev.tenon.schemas;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns and the roles that some of them have.
 *
 * @param label what messages call the table: its file, or its name in the pipeline
 * @param key the columns that identify a row of a changing table; empty for a log
 * @param time the column that holds a row's event time, if one does
 * @param series the one value column, if the table is a series
 */
public record TableSchema(
    String label,
    List<Column> columns,
    List<String> key,
    @Nullable String time,
    Index index,
    @Nullable String series)
    implements Serializable {

  public TableSchema {
    key = List.copyOf(key);
    if (columns.size() > Limits.COLUMNS) {
      throw new UserException(
          "%s has %d columns; the limit is %d".formatted(label, columns.size(), Limits.COLUMNS));
    }
    columns = columns instanceof ColumnList ? columns : new ColumnList(label, columns);
  }

  public static TableSchema of(String label, List<Column> columns) {
    return new TableSchema(label, columns, List.of(), null, Index.DEFAULT, null);
  }

  public static TableSchema of(String label, RowType type) {
    return of(
        label, type.getFields().stream().map(f -> Column.of(f.getName(), f.getType())).toList());
  }

  public TableSchema withColumns(List<Column> newColumns) {
    return new TableSchema(label, newColumns, key, time, index, series);
  }

  public TableSchema withKey(List<String> names) {
    List<String> found = names.stream().map(name -> spelling(name, "key by")).toList();
    return new TableSchema(label, columns, found, time, index, series);
  }

  public TableSchema withTime(String name) {
    return new TableSchema(
        label, columns, key, spelling(name, "take the time from"), index, series);
  }

  public TableSchema withIndex(Index newIndex) {
    return new TableSchema(label, columns, key, time, newIndex, series);
  }

  public TableSchema withSeries(String name) {
    return new TableSchema(label, columns, key, time, index, spelling(name, "make a series of"));
  }

  public int width() {
    return columns.size();
  }

  public Column column(int position) {
    return columns.get(position);
  }

  public List<String> names() {
    return ((ColumnList) columns).names();
  }

  /** The types of the fields in this table's rows. */
  public RowType storedType() {
    return RowType.of(
        columns.stream().map(Column::storedType).toArray(LogicalType[]::new),
        names().toArray(String[]::new));
  }

  public int[] keyPositions() {
    return positions(key, "key by");
  }

  /** Finds the column with this name, or else the only one like it but for case and spaces. */
  public OptionalInt find(String name) {
    int position = ((ColumnList) columns).find(name);
    return position < 0 ? OptionalInt.empty() : OptionalInt.of(position);
  }

  /**
   * Like {@link #find}, but refuses an unknown name.
   *
   * @param action completes "cannot ... NAME", as "join on" does
   */
  public int position(String name, String action) {
    return find(name)
        .orElseThrow(
            () ->
                new UserException(
                        "cannot %s %s: %s has no such column"
                            .formatted(action, UserException.quote(name), label))
                    .hint("its columns are " + Choices.offer(name, names())));
  }

  public int[] positions(List<String> names, String action) {
    int[] positions = names.stream().mapToInt(name -> position(name, action)).toArray();
    if (Arrays.stream(positions).distinct().count() < positions.length) {
      throw new UserException(
          "cannot %s %s: a column of %s is named twice"
              .formatted(action, String.join(", ", names), label));
    }
    return positions;
  }

  /** Whether two names are the same apart from letter case and outer spaces. */
  public static boolean alike(String a, String b) {
    return folded(a).equals(folded(b));
  }

  /** What all names that are {@linkplain #alike alike} have in common. */
  public static String folded(String name) {
    StringBuilder folded = new StringBuilder();
    name.strip()
        .codePoints()
        .forEach(c -> folded.appendCodePoint(Character.toLowerCase(Character.toUpperCase(c))));
    return folded.toString();
  }

  private String spelling(String name, String action) {
    return column(position(name, action)).name();
  }
}

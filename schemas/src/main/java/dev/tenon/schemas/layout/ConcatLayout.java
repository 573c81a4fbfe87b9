package dev.tenon.schemas.layout;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Concat;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.CommonType;
import dev.tenon.schemas.values.ValuePrinter;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a concatenation: the index, the other columns by name, and last the one that names
 * the source, if it is wanted.
 *
 * @param placements for each input, where its columns go, in the result's order
 */
public record ConcatLayout(
    List<TableSchema> inputs, TableSchema schema, List<ColumnPlacement> placements, Concat spec)
    implements Serializable {

  /** Refuses inputs that do not line up, and types that do not mix in a column that is kept. */
  public static ConcatLayout of(
      String name, List<TableSchema> inputs, Concat spec, Consumer<String> warnings) {
    String series = seriesName(inputs);
    Map<String, Map<Integer, Integer>> found = valueColumns(inputs, series);
    if (spec.columns() == Concat.Columns.INNER) {
      found.values().removeIf(holders -> holders.size() < inputs.size());
    }
    CommonIndex index = CommonIndex.of(inputs, found.keySet(), spec.zone(), warnings);

    List<Column> columns = new ArrayList<>(index.columns());
    List<List<Integer>> from = new ArrayList<>();
    List<List<Integer>> to = new ArrayList<>();
    for (List<Integer> positions : index.positions()) {
      from.add(new ArrayList<>(positions));
      to.add(new ArrayList<>(ColumnPlacement.startingAt(0, positions).to()));
    }
    found.forEach(
        (column, holders) -> {
          List<ColumnRef> refs = new ArrayList<>();
          holders.forEach(
              (input, position) -> {
                refs.add(new ColumnRef(inputs.get(input), position));
                from.get(input).add(position);
                to.get(input).add(columns.size());
              });
          columns.add(CommonType.of(column, refs, spec.zone()));
        });
    if (columns.isEmpty()) {
      throw noCommonColumn(inputs);
    }
    addSourceColumn(columns, spec);

    TableSchema schema =
        new TableSchema(
            name,
            columns,
            List.of(),
            null,
            index.index(),
            spec.sourceColumn() == null ? series : null);
    List<ColumnPlacement> placements =
        IntStream.range(0, inputs.size())
            .mapToObj(i -> new ColumnPlacement(from.get(i), to.get(i)))
            .toList();
    return new ConcatLayout(List.copyOf(inputs), schema, placements, spec);
  }

  /** How many of the result's columns come from the inputs: all but the source column. */
  public int dataWidth() {
    return schema.width() - (spec.sourceColumn() == null ? 0 : 1);
  }

  /** The stored value that stands in a column where a row's input lacks it. */
  public @Nullable Object backfill(int position) {
    if (spec.backfill() == Concat.Backfill.NULL) {
      return null;
    }
    Column column = schema.column(position);
    LogicalType type = column.type();
    Object value =
        switch (type.getTypeRoot()) {
          case TINYINT, SMALLINT, INTEGER, BIGINT -> Numbers.exactly(BigDecimal.ZERO, type);
          // Unsigned 64-bit integers, and longer ones in text, are decimals without a fraction.
          case DECIMAL ->
              LogicalTypeChecks.getScale(type) == 0 ? Numbers.exactly(BigDecimal.ZERO, type) : null;
          case BOOLEAN -> false;
          case FLOAT -> Float.NaN;
          case DOUBLE -> Double.NaN;
          default -> null;
        };
    return value == null || column.text() == null
        ? value
        : StringData.fromString(ValuePrinter.print(value, type));
  }

  /** The name of the one value column, if the inputs are series. */
  private static @Nullable String seriesName(List<TableSchema> inputs) {
    TableSchema first = inputs.get(0);
    for (TableSchema other : inputs) {
      if ((first.series() == null) != (other.series() == null)) {
        boolean firstIs = first.series() != null;
        throw new UserException(
                "cannot concatenate %s, which is a series, and %s, which is not"
                    .formatted(
                        (firstIs ? first : other).label(), (firstIs ? other : first).label()))
            .hint("give series: to all inputs, or to none");
      }
    }
    return inputs.stream().allMatch(input -> Objects.equals(input.series(), first.series()))
        ? first.series()
        : "value";
  }

  /** For each name, in the order first seen: the inputs that have it, and where. */
  private static Map<String, Map<Integer, Integer>> valueColumns(
      List<TableSchema> inputs, @Nullable String series) {
    Map<String, Map<Integer, Integer>> found = new LinkedHashMap<>();
    ColumnUnion lineup = new ColumnUnion();
    for (int input = 0; input < inputs.size(); input++) {
      TableSchema table = inputs.get(input);
      List<Integer> index = CommonIndex.positions(table);
      List<Integer> values =
          table.series() != null
              ? List.of(table.position(table.series(), "make a series of"))
              : IntStream.range(0, table.width()).boxed().filter(i -> !index.contains(i)).toList();
      int[] columns =
          lineup.place(
              series != null
                  ? List.of(series)
                  : values.stream().map(i -> table.column(i).name()).toList());
      for (int i = 0; i < columns.length; i++) {
        found
            .computeIfAbsent(lineup.names().get(columns[i]), key -> new LinkedHashMap<>())
            .put(input, values.get(i));
      }
    }
    return found;
  }

  private static void addSourceColumn(List<Column> columns, Concat spec) {
    String name = spec.sourceColumn();
    if (name == null) {
      return;
    }
    if (columns.stream().anyMatch(column -> column.name().equals(name))) {
      throw new UserException(
              "the inputs have a column named " + UserException.quote(name) + " already")
          .hint("choose another name for --source-column");
    }
    columns.add(Column.of(name, VarCharType.STRING_TYPE));
  }

  private static Set<String> foldedNames(TableSchema input) {
    return input.names().stream()
        .map(TableSchema::folded)
        .collect(Collectors.toCollection(HashSet::new));
  }

  private static UserException noCommonColumn(List<TableSchema> inputs) {
    Set<String> shared = foldedNames(inputs.get(0));
    int culprit = 0;
    while (!shared.isEmpty() && culprit < inputs.size() - 1) {
      shared.retainAll(foldedNames(inputs.get(++culprit)));
    }
    return new UserException(
            "no column is in all inputs: %s has none of those in %s%s"
                .formatted(
                    inputs.get(culprit).label(),
                    inputs.get(0).label(),
                    culprit > 1 ? " and the inputs between" : ""))
        .hint("keep every column with --columns outer");
  }
}

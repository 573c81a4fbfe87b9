package dev.tenon.jobs.sql.query;

import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.call;
import static org.apache.flink.table.api.Expressions.lit;

import dev.tenon.jobs.sql.DateComparisons;
import dev.tenon.jobs.sql.DryRunPlanner;
import dev.tenon.jobs.sql.TypeProbe;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.CommonType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.expressions.Expression;

/**
 * The text columns that a query only carries to its result through {@code *}. Those keep their
 * spelling, so Flink is given their text, and of any other column its values.
 *
 * <p>The planner says which they are: asked for the rest of the result, it computes none of them.
 * {@code DISTINCT}, {@code EXCEPT} or {@code ORDER BY 2} would need them still.
 */
final class CarriedText {
  private final Map<String, Column> carried = new HashMap<>();

  CarriedText(QueryText query, String sql, List<BatchTable> inputs) {
    List<TableSchema> schemas = inputs.stream().map(BatchTable::schema).toList();
    // A union lines columns up by place, and here they go by name.
    if (!query.hasWildcard()
        || (query.hasUnion() && schemas.stream().map(TableSchema::names).distinct().count() > 1)) {
      return;
    }
    Map<String, List<ColumnRef>> byName = new LinkedHashMap<>();
    for (TableSchema schema : schemas) {
      for (int i = 0; i < schema.width(); i++) {
        byName
            .computeIfAbsent(schema.column(i).name(), name -> new ArrayList<>())
            .add(new ColumnRef(schema, i));
      }
    }
    byName.forEach(
        (name, columns) -> {
          if (!query.names(name) && columns.stream().allMatch(ref -> ref.column().text() != null)) {
            addIfAlike(name, columns);
          }
        });
    if (!carried.isEmpty()) {
      dropThoseUsed(sql, inputs);
    }
  }

  private void addIfAlike(String name, List<ColumnRef> columns) {
    try {
      Column common = CommonType.of(name, columns, null);
      if (common.text() != null) {
        carried.put(name, common);
      }
    } catch (UserException onlyTheirValuesCanMeet) {
      // Flink is given those.
    }
  }

  private void dropThoseUsed(String sql, List<BatchTable> inputs) {
    List<String> names = List.copyOf(carried.keySet());
    DryRunPlanner rehearsal = new DryRunPlanner(RuntimeExecutionMode.BATCH);
    try {
      inputs.forEach(input -> rehearsal.declare(input.name(), given(input.schema())));
      String mended = DateComparisons.mended(sql, rehearsal.planner(), UnaryOperator.identity());
      TypeProbe probe = TypeProbe.in(rehearsal.planner());
      for (BatchTable input : inputs) {
        Expression[] columns =
            input.schema().names().stream()
                .map(
                    name ->
                        names.contains(name)
                            ? call(TypeProbe.NAME, names.indexOf(name), $(name)).as(name)
                            : $(name))
                .toArray(Expression[]::new);
        rehearsal.declare(input.name(), given(input.schema()), table -> table.select(columns));
      }
      Table result = rehearsal.planner().sqlQuery(mended);
      Stream<Expression> others =
          result.getResolvedSchema().getColumnNames().stream()
              .filter(name -> !names.contains(name))
              .map(name -> $(name));
      result
          .select(Stream.concat(Stream.of(lit(1).as("$one")), others).toArray(Expression[]::new))
          .explain();
      carried.keySet().removeIf(name -> probe.isComputed(names.indexOf(name)));
    } catch (RuntimeException needsValuesOrIsRefusedAgain) {
      carried.clear();
    }
  }

  /** An input as Flink is given it. */
  TableSchema given(TableSchema input) {
    return input.withColumns(
        input.columns().stream()
            .map(
                column ->
                    carried.containsKey(column.name())
                        ? Column.of(column.name(), column.storedType())
                        : column)
            .toList());
  }

  /** The result, with the types that its carried columns had. */
  TableSchema restored(TableSchema result) {
    return result.withColumns(
        result.columns().stream()
            .map(column -> carried.getOrDefault(column.name(), column))
            .toList());
  }
}

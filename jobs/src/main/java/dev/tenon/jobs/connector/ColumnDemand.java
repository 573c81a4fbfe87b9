package dev.tenon.jobs.connector;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.sql.expression.ExpressionText;
import dev.tenon.jobs.sql.expression.SelectItem;
import dev.tenon.operators.plan.ColumnNeeds;
import dev.tenon.operators.plan.Step;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.text.Typing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Follows {@link ColumnNeeds} from a pipeline's outputs back to its sources. */
public final class ColumnDemand {
  private final Pipeline pipeline;
  private final Function<TableDefinition, List<TableSchema>> untypedSchemas;
  private final Map<String, ColumnNeeds> beforeExpressions = new HashMap<>();

  /**
   * @param outputs how much all columns of some tables need types
   * @param untypedSchemas the schemas of a source's parts before any type is inferred
   */
  public ColumnDemand(
      Pipeline pipeline,
      List<TableDefinition> tables,
      Map<String, Typing> outputs,
      Function<TableDefinition, List<TableSchema>> untypedSchemas) {
    this(
        pipeline,
        untypedSchemas,
        tables,
        outputs.keySet().stream()
            .collect(
                Collectors.toMap(
                    table -> table, table -> ColumnNeeds.all(requireNonNull(outputs.get(table))))));
  }

  /** Follows the needs of some tables alone, without looking at any file. */
  public static ColumnDemand of(Pipeline pipeline, Map<String, ColumnNeeds> needs) {
    return new ColumnDemand(
        pipeline, table -> List.of(), pipeline.withInputs(needs.keySet()), needs);
  }

  private ColumnDemand(
      Pipeline pipeline,
      Function<TableDefinition, List<TableSchema>> untypedSchemas,
      List<TableDefinition> tables,
      Map<String, ColumnNeeds> wanted) {
    this.pipeline = pipeline;
    this.untypedSchemas = untypedSchemas;
    Map<String, ColumnNeeds> results = new HashMap<>(wanted);
    for (int i = tables.size() - 1; i >= 0; i--) {
      TableDefinition table = tables.get(i);
      ColumnNeeds needs =
          throughExpressions(table, results.getOrDefault(table.name(), ColumnNeeds.NONE));
      if (table.step() instanceof Step step) {
        Iterator<ColumnNeeds> each = step.needs(needs, () -> typedIn(step.inputs())).iterator();
        step.inputs().forEach(input -> results.merge(input, each.next(), ColumnNeeds::and));
      } else if (table.step() instanceof Source source) {
        needs = source.needs(needs);
      }
      beforeExpressions.put(table.name(), needs);
    }
  }

  /** What a table's columns must give, before its {@code select}. */
  public ColumnNeeds needs(String table) {
    return beforeExpressions.getOrDefault(table, ColumnNeeds.NONE);
  }

  private static ColumnNeeds throughExpressions(TableDefinition table, ColumnNeeds wanted) {
    ColumnNeeds needs = table.select().isEmpty() ? wanted : ColumnNeeds.NONE;
    if (table.where() != null) {
      needs = needs.andTyped(new ExpressionText(table.where().text()).names());
    }
    for (SelectItem item : SelectItem.of(table.select())) {
      needs =
          needs.and(
              item.isEverything()
                  ? wanted
                  : ColumnNeeds.of(List.of(item.bareName()), wanted.typing(item.name())));
      if (!item.isName()) {
        needs = needs.andTyped(new ExpressionText(item.expression().text()).names());
      }
    }
    return needs;
  }

  /**
   * The columns that are declared, computed or stored with a type in some tables or their inputs.
   */
  private ColumnNeeds typedIn(List<String> tables) {
    List<String> names = new ArrayList<>();
    for (TableDefinition table : pipeline.withInputs(tables)) {
      if (table.step().makesTypedColumns()) {
        return ColumnNeeds.all(Typing.WHERE_CLEAR);
      }
      if (table.step() instanceof Source) {
        untypedSchemas.apply(table).stream()
            .flatMap(schema -> schema.columns().stream())
            .filter(column -> column.text() == null || column.is(TextForm.Kind.DECLARED))
            .forEach(column -> names.add(column.name()));
      }
      SelectItem.of(table.select()).stream()
          .filter(item -> item.alias() != null || !item.isName())
          .forEach(item -> names.add(item.name()));
    }
    return ColumnNeeds.of(names, Typing.WHERE_CLEAR);
  }
}

package dev.tenon.jobs.sql;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TextForm;
import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;

/** Any type fits a text column without a value, so it gets the first that its SQL can use. */
public final class EmptyColumns {
  public static final List<LogicalType> TYPES =
      List.of(VarCharType.STRING_TYPE, new BigIntType(), new TimestampType(3), new BooleanType());

  private EmptyColumns() {}

  /** The tables with the type under which a query is valid, or as they are if there is none. */
  public static List<BatchTable> typedFor(String query, List<BatchTable> tables) {
    if (tables.stream()
        .flatMap(table -> table.schema().columns().stream())
        .noneMatch(column -> column.is(TextForm.Kind.EMPTY))) {
      return tables;
    }
    DryRunPlanner rehearsal = new DryRunPlanner(RuntimeExecutionMode.BATCH);
    return TYPES.stream()
        .map(type -> tables.stream().map(table -> typed(table, type)).toList())
        .filter(typed -> isValid(query, typed, rehearsal))
        .findFirst()
        .orElse(tables);
  }

  private static BatchTable typed(BatchTable table, LogicalType type) {
    return table.withSchema(
        table
            .schema()
            .withColumns(
                table.schema().columns().stream()
                    .map(
                        column ->
                            column.is(TextForm.Kind.EMPTY)
                                ? new Column(column.name(), type, column.text())
                                : column)
                    .toList()));
  }

  private static boolean isValid(String query, List<BatchTable> tables, DryRunPlanner rehearsal) {
    tables.forEach(table -> rehearsal.declare(table.name(), table.schema()));
    try {
      rehearsal.planner().sqlQuery(query);
      return true;
    } catch (RuntimeException refusedAgainIfNoTypeFits) {
      return false;
    }
  }
}

package dev.tenon.jobs.sql.expression;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.jobs.sql.DateComparisons;
import dev.tenon.jobs.sql.DryRunPlanner;
import dev.tenon.jobs.sql.EmptyColumns;
import dev.tenon.jobs.sql.FlinkSql;
import dev.tenon.jobs.sql.SqlErrors;
import dev.tenon.operators.flink.sql.SqlFailures;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.TypeFamily;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluator;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.utils.DataTypeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Has Flink's planner generate the code for one expression. Tenon's own operators then run that
 * code, so that a row keeps its position and its text, and a failure names its row.
 */
public final class ExpressionCompiler {

  private record Request(String sql, List<Column> arguments, ZoneId zone) {}

  private record Code(ExpressionEvaluator evaluator, LogicalType type) {}

  private final Map<Request, Code> compiled = new HashMap<>();
  private final long startMillis = System.currentTimeMillis();
  private @Nullable DryRunPlanner rehearsal;

  /** When the run began: the time that the clock functions show throughout a batch. */
  long startMillis() {
    return startMillis;
  }

  CompiledExpression compile(SqlText sql, TableSchema table, @Nullable ZoneId zone) {
    ExpressionText text = new ExpressionText(sql.text());
    int[] columns = text.columns(table);
    boolean anyEmpty = Arrays.stream(columns).anyMatch(i -> TypeFamily.isEmpty(table.column(i)));
    RuntimeException failure = null;
    for (LogicalType forEmpty : anyEmpty ? EmptyColumns.TYPES : EmptyColumns.TYPES.subList(0, 1)) {
      List<Column> arguments =
          Stream.concat(
                  Arrays.stream(columns)
                      .mapToObj(table::column)
                      .map(
                          c ->
                              Column.of(
                                  c.name(),
                                  TypeFamily.isEmpty(c) ? forEmpty : c.type().copy(true))),
                  Stream.of(ExpressionText.NOW))
              .toList();
      try {
        Code code =
            compiled.computeIfAbsent(
                new Request(text.quoted(table), arguments, zone == null ? ZoneOffset.UTC : zone),
                this::generate);
        return new CompiledExpression(sql, table, columns, code.evaluator, code.type);
      } catch (RuntimeException e) {
        failure = failure == null ? e : failure;
      }
    }
    UserException refusal = SqlErrors.refusal(sql, requireNonNull(failure), List.of(table));
    for (int column : columns) {
      TextForm form = table.column(column).text();
      if (form != null
          && !form.whyText().isEmpty()
          && SqlFailures.reason(failure).contains("CHAR")) {
        refusal = refusal.hint(table.column(column).name() + " is text, since " + form.whyText());
      }
    }
    throw refusal;
  }

  private Code generate(Request request) {
    if (rehearsal == null) {
      rehearsal = new DryRunPlanner(RuntimeExecutionMode.STREAMING);
      rehearsal.planner().createTemporarySystemFunction("hook", Hook.class);
    }
    StreamTableEnvironment planner = rehearsal.planner();
    FlinkSql.setZone(planner, request.zone);
    DataTypes.Field[] fields =
        request.arguments.stream()
            .map(c -> DataTypes.FIELD(c.name(), DataTypeUtils.toInternalDataType(c.type())))
            .toArray(DataTypes.Field[]::new);
    rehearsal.declare("input", TableSchema.of("input", request.arguments));
    UnaryOperator<String> asQuery = text -> "SELECT (" + text + "\n) FROM `input`";
    String sql = DateComparisons.mended(request.sql, planner, asQuery);
    List<DataType> types =
        planner.sqlQuery(asQuery.apply(sql)).getResolvedSchema().getColumnDataTypes();
    LogicalType type = types.get(0).getLogicalType().copy(true);

    List<ExpressionEvaluator> generated = new ArrayList<>();
    Hook.WORK.set(
        factory ->
            generated.add(
                factory.createEvaluator(sql + "\n", CompiledExpression.resultOf(type), fields)));
    try {
      planner.sqlQuery("SELECT hook() FROM (VALUES (1))").explain();
    } finally {
      Hook.WORK.remove();
    }
    return new Code(generated.get(0), type);
  }

  /** The planner only generates evaluators for a function that it is planning, so this is one. */
  public static final class Hook extends ScalarFunction implements SpecializedFunction {
    private static final long serialVersionUID = 1L;

    /** The planner makes its own instance of the function, on the caller's thread. */
    private static final ThreadLocal<Consumer<ExpressionEvaluatorFactory>> WORK =
        new ThreadLocal<>();

    @Override
    public UserDefinedFunction specialize(SpecializedContext context) {
      requireNonNull(WORK.get()).accept(context);
      return this;
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }

    public boolean eval() {
      return true;
    }
  }
}

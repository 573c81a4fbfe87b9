package dev.tenon.jobs.sql.expression;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.operators.flink.sql.SqlFailures;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ValueReader;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluator;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.utils.DataTypeUtils;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** An expression over one table's rows, ready to be shipped to a task. */
final class CompiledExpression implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String text;
  private final String place;
  private final int[] columns;
  private final List<String> names;
  private final List<ValueReader> arguments;
  private final ExpressionEvaluator evaluator;
  private final LogicalType type;
  private transient @Nullable MethodHandle code;

  CompiledExpression(
      SqlText sql,
      TableSchema table,
      int[] columns,
      ExpressionEvaluator evaluator,
      LogicalType type) {
    this.text = sql.text();
    this.place = sql.place();
    this.columns = columns;
    this.names = Arrays.stream(columns).mapToObj(i -> table.column(i).name()).toList();
    this.arguments = Arrays.stream(columns).mapToObj(i -> new ValueReader(table, i)).toList();
    this.evaluator = InstantiationUtil.cloneUnchecked(evaluator); // each is opened only once
    this.type = type;
  }

  /**
   * How generated code must give a type's values. Flink cannot call code that gives its internal
   * text.
   */
  static DataType resultOf(LogicalType type) {
    return type.is(LogicalTypeFamily.CHARACTER_STRING)
        ? DataTypes.of(type)
        : DataTypeUtils.toInternalDataType(type);
  }

  /** The positions of the columns that it reads. */
  int[] columns() {
    return columns;
  }

  LogicalType type() {
    return type;
  }

  void open() {
    code =
        evaluator
            .open(new FunctionContext(null, Thread.currentThread().getContextClassLoader(), null))
            .asSpreader(Object[].class, arguments.size() + 1)
            .asType(MethodType.methodType(Object.class, Object[].class));
  }

  /** The value in Flink's internal form. A row on which the expression fails is refused. */
  @Nullable Object evaluate(RowData row, TimestampData now) {
    @Nullable Object[] values = new Object[arguments.size() + 1];
    for (int i = 0; i < arguments.size(); i++) {
      values[i] = arguments.get(i).read(row);
    }
    values[arguments.size()] = now;
    try {
      Object result = (Object) requireNonNull(code).invokeExact(values);
      return result instanceof String string ? StringData.fromString(string) : result;
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      StringJoiner given = new StringJoiner(", ", " where ", "").setEmptyValue("");
      for (int i = 0; i < arguments.size(); i++) {
        String value = arguments.get(i).text(row);
        given.add(names.get(i) + " is " + (value == null ? "null" : UserException.quote(value)));
      }
      UserException refusal =
          new UserException(
                  UserException.quote(text) + " fails" + given + ": " + SqlFailures.reason(e), e)
              .at(place);
      throw e instanceof DateTimeException
          ? refusal.hint(
              "SQL writes a time as in TIMESTAMP '2024-01-31 09:30:00', without a T or a zone")
          : refusal;
    }
  }
}

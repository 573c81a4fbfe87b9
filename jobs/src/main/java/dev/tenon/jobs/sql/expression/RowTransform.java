package dev.tenon.jobs.sql.expression;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.RowCollector;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.RowAssembler;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Index;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * A table's {@code where} and {@code select}. A column that is only named is copied, text and all.
 */
public final class RowTransform implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A result column: a position in the input, or else an expression. */
  private record Field(int position, @Nullable CompiledExpression expression)
      implements Serializable {}

  private final TableSchema input;
  private final TableSchema output;
  private final @Nullable CompiledExpression where;
  private final List<Field> fields = new ArrayList<>();
  private long nowMillis;
  private transient @Nullable RowWriter writer;

  public RowTransform(TableDefinition table, TableSchema input, ExpressionCompiler compiler) {
    this.input = input;
    this.nowMillis = compiler.startMillis();
    ZoneId zone = table.step().zone();
    this.where = table.where() == null ? null : compiler.compile(table.where(), input, zone);
    if (table.where() != null && where != null && !where.type().is(LogicalTypeRoot.BOOLEAN)) {
      throw new UserException(
              "where needs a condition, but %s is %s"
                  .formatted(
                      UserException.quote(table.where().text()), where.type().asSummaryString()))
          .at(table.where().place());
    }
    List<Column> columns = new ArrayList<>();
    for (SelectItem item : SelectItem.of(table.select())) {
      OptionalInt named = input.find(item.bareName());
      if (item.isEverything()) {
        IntStream.range(0, input.width()).forEach(i -> fields.add(new Field(i, null)));
        columns.addAll(input.columns());
      } else if (named.isPresent()) {
        Column column = input.column(named.getAsInt());
        fields.add(new Field(named.getAsInt(), null));
        columns.add(item.alias() == null ? column : column.named(item.alias()));
      } else {
        CompiledExpression expression = compiler.compile(item.expression(), input, zone);
        fields.add(new Field(-1, expression));
        columns.add(Column.of(item.name(), expression.type()));
      }
    }
    this.output = columns.isEmpty() ? input : withRoles(TableSchema.of(input.label(), columns));
  }

  /** Whether a table's expressions give the same results whenever a row is read in one run. */
  public static boolean isRepeatable(TableDefinition table) {
    return Stream.concat(Stream.ofNullable(table.where()), table.select().stream())
        .allMatch(sql -> new ExpressionText(sql.text()).isRepeatable());
  }

  /** The key, time, index and series outlast a select that copies their columns. */
  private TableSchema withRoles(TableSchema plain) {
    Map<String, String> renamed = new HashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).expression == null) {
        renamed.putIfAbsent(input.column(fields.get(i).position).name(), plain.column(i).name());
      }
    }
    List<String> key =
        renamed.keySet().containsAll(input.key())
            ? input.key().stream().map(renamed::get).toList()
            : List.of();
    Index index = input.index();
    if (index instanceof Index.Levels levels) {
      index =
          levels.levels().stream().allMatch(level -> renamed.containsKey(level.column()))
              ? new Index.Levels(
                  levels.levels().stream()
                      .map(
                          level ->
                              new Index.Level(
                                  requireNonNull(renamed.get(level.column())),
                                  level.named(),
                                  level.zone()))
                      .toList())
              : Index.DEFAULT;
    }
    return new TableSchema(
        plain.label(),
        plain.columns(),
        key,
        renamed.get(input.time()),
        index,
        renamed.get(input.series()));
  }

  public TableSchema input() {
    return input;
  }

  public TableSchema output() {
    return output;
  }

  /** Loads the expressions' code, unless that has been done. */
  void open() {
    if (writer != null) {
      return;
    }
    Stream.concat(Stream.ofNullable(where), fields.stream().map(Field::expression))
        .filter(Objects::nonNull)
        .forEach(CompiledExpression::open);
    writer = new RowWriter(output);
  }

  /** Sets what the clock functions show. Until then it is the start of the run. */
  void setClock(long millis) {
    nowMillis = millis;
  }

  private @Nullable Object evaluate(CompiledExpression expression, BinaryRowData row) {
    return expression.evaluate(row, TimestampData.fromEpochMillis(nowMillis));
  }

  boolean keeps(BinaryRowData row) {
    return where == null || Boolean.TRUE.equals(evaluate(where, row));
  }

  /** The selected rows of a block. Only the columns that an expression reads become rows. */
  Block apply(Block block) {
    Block kept = where == null ? block : filter(block, where);
    return fields.isEmpty()
        ? kept
        : kept.withColumns(
            new ColumnBatch(
                kept.rowCount(),
                IntStream.range(0, fields.size())
                    .mapToObj(field -> column(field, kept.columns()))
                    .toList()));
  }

  private Block filter(Block block, CompiledExpression condition) {
    ColumnBatch arguments = block.columns().select(condition.columns());
    RowAssembler rows = new RowAssembler(input, condition.columns());
    int[] kept = new int[block.rowCount()];
    int count = 0;
    for (int row = 0; row < kept.length; row++) {
      kept[count] = row;
      count += keeps(rows.row(arguments, row)) ? 1 : 0;
    }
    return block.select(kept, count);
  }

  private ColumnVector column(int field, ColumnBatch batch) {
    CompiledExpression expression = fields.get(field).expression;
    if (expression == null) {
      return batch.vector(fields.get(field).position);
    }
    ColumnBatch arguments = batch.select(expression.columns());
    RowAssembler rows = new RowAssembler(input, expression.columns());
    TableSchema alone = TableSchema.of(output.label(), List.of(output.column(field)));
    RowWriter value = new RowWriter(alone);
    RowCollector values = new RowCollector(alone);
    for (int row = 0; row < batch.rowCount(); row++) {
      value.start();
      value.set(0, evaluate(expression, rows.row(arguments, row)));
      values.add(value.finish());
    }
    return values.take().vector(0);
  }

  /** The selected row, valid until the next call. */
  BinaryRowData select(BinaryRowData row) {
    return write(row, true);
  }

  /** The selected row without what is computed, as a delete needs it. */
  BinaryRowData copyNamed(BinaryRowData row) {
    return write(row, false);
  }

  private BinaryRowData write(BinaryRowData row, boolean compute) {
    if (fields.isEmpty()) {
      return row;
    }
    RowWriter result = requireNonNull(writer);
    result.start();
    for (int i = 0; i < fields.size(); i++) {
      Field field = fields.get(i);
      if (field.expression == null) {
        result.copy(i, row, field.position);
      } else if (compute) {
        result.set(i, evaluate(field.expression, row));
      }
    }
    return result.finish();
  }
}

package dev.tenon.operators.bridge;

import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.sourceWatermark;

import dev.tenon.operators.flink.ApiInternals;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.Row;

/** Moves rows between Flink's tables and streams without losing their key or their event time. */
public final class TableConversions {
  /** Flink's event time has no more digits than this. */
  private static final int MILLISECONDS = 3;

  private TableConversions() {}

  static List<String> primaryKey(Table table) {
    return table.getResolvedSchema().getPrimaryKey().stream()
        .flatMap(key -> key.getColumns().stream())
        .toList();
  }

  static Optional<String> eventTime(Table table) {
    return table.getResolvedSchema().getColumns().stream()
        .filter(column -> isEventTime(column.getDataType().getLogicalType()))
        .map(column -> column.getName())
        .findFirst();
  }

  private static boolean isEventTime(LogicalType type) {
    return LogicalTypeChecks.canBeTimeAttributeType(type)
        && LogicalTypeChecks.isRowtimeAttribute(type);
  }

  /** With a key, asks the planner for upserts, so that an update is not a delete and an insert. */
  static DataStream<Row> toStream(String name, Table table, List<String> key) {
    StreamTableEnvironment tables = ApiInternals.environmentOf(table);
    if (key.isEmpty()
        || tables.getConfig().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
      return tables.toDataStream(table);
    }
    DataType row = table.getResolvedSchema().toSourceRowDataType();
    List<String> spelt = TableSchema.of(name, (RowType) row.getLogicalType()).withKey(key).key();
    Schema.Builder schema = Schema.newBuilder();
    for (DataTypes.Field field : DataType.getFields(row)) {
      schema.column(
          field.getName(),
          spelt.contains(field.getName()) ? field.getDataType().notNull() : field.getDataType());
    }
    return tables.toChangelogStream(
        table, schema.primaryKey(spelt).build(), ChangelogMode.upsert(false));
  }

  public static Table fromStream(
      StreamTableEnvironment tables, DataStream<Row> rows, TableSchema schema, ChangelogMode mode) {
    Schema.Builder declared = Schema.newBuilder();
    if (!schema.key().isEmpty()
        && Arrays.stream(schema.keyPositions())
            .noneMatch(i -> schema.column(i).type().isNullable())) {
      declared.primaryKey(schema.key());
    }
    if (schema.time() != null) {
      declareEventTime(declared, schema, schema.column(schema.names().indexOf(schema.time())));
    }
    return tables.fromChangelogStream(rows, declared.build(), mode);
  }

  /** A time that Flink cannot use as it is gets a copy in milliseconds, named rowtime. */
  private static void declareEventTime(Schema.Builder declared, TableSchema schema, Column time) {
    if (time.type().is(LogicalTypeFamily.TIMESTAMP)
        && LogicalTypeChecks.getPrecision(time.type()) <= MILLISECONDS) {
      declared.watermark(time.name(), sourceWatermark());
      return;
    }
    String copy = "rowtime";
    while (schema.names().contains(copy)) {
      copy = copy.concat("_");
    }
    DataType type =
        Times.isZoned(time.type())
            ? DataTypes.TIMESTAMP_LTZ(MILLISECONDS)
            : DataTypes.TIMESTAMP(MILLISECONDS);
    declared.columnByExpression(copy, $(time.name()).cast(type)).watermark(copy, sourceWatermark());
  }

  /** A table's columns and key as Flink declares them. */
  public static Schema.Builder declare(TableSchema table) {
    Schema.Builder schema = Schema.newBuilder();
    table
        .columns()
        .forEach(
            column ->
                schema.column(
                    column.name(),
                    DataTypes.of(column.type().copy(!table.key().contains(column.name())))));
    return table.key().isEmpty() ? schema : schema.primaryKey(table.key());
  }
}

package dev.tenon.jobs.sql;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.ValueReader;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;
import org.apache.flink.table.types.utils.TypeConversions;
import org.jspecify.annotations.Nullable;

/** Moves rows between Tenon's stored form and the typed form that Flink SQL computes with. */
public final class TypedRows implements Serializable {
  private static final long serialVersionUID = 1L;

  private final TableSchema schema;
  private final List<ValueReader> readers;
  private transient @Nullable RowWriter writer;

  TypedRows(TableSchema schema) {
    this.schema = schema;
    this.readers =
        IntStream.range(0, schema.width()).mapToObj(i -> new ValueReader(schema, i)).toList();
  }

  /** The columns of a query's result. */
  static TableSchema schemaOf(String name, Table result) {
    List<Column> columns =
        result.getResolvedSchema().getColumns().stream()
            .map(
                column -> Column.of(column.getName(), plain(column.getDataType().getLogicalType())))
            .toList();
    return TableSchema.of(name, columns);
  }

  /** Nullable, and no longer one of the planner's time attributes. */
  private static LogicalType plain(LogicalType type) {
    return LogicalTypeUtils.removeTimeAttributes(type).copy(true);
  }

  TableSchema schema() {
    return schema;
  }

  RowType type() {
    return RowType.of(
        false,
        schema.columns().stream().map(Column::type).toArray(LogicalType[]::new),
        schema.names().toArray(String[]::new));
  }

  /** The type as a {@code DataStream<Row>} has it. */
  DataType external() {
    return TypeConversions.fromLogicalToDataType(type());
  }

  GenericRowData typed(RowData stored) {
    GenericRowData row = new GenericRowData(readers.size());
    for (int i = 0; i < readers.size(); i++) {
      row.setField(i, readers.get(i).read(stored));
    }
    return row;
  }

  /** Valid until the next call. */
  BinaryRowData stored(RowData typed) {
    if (writer == null) {
      writer = new RowWriter(schema);
    }
    writer.start();
    for (int i = 0; i < readers.size(); i++) {
      writer.set(i, readers.get(i).stored(typed));
    }
    return writer.finish();
  }
}

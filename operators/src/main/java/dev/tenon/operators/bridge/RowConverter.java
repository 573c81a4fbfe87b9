package dev.tenon.operators.bridge;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.ValueReader;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Moves rows between Tenon's stored form and Flink's two: the typed one that SQL computes with, and
 * a program's own objects.
 */
public final class RowConverter implements Serializable {
  private static final long serialVersionUID = 1L;

  private final TableSchema schema;
  private final List<ValueReader> readers;
  private final DataStructureConverter<Object, Object> objects;
  private transient @Nullable RowWriter writer;

  /** For objects that are {@link Row}s. */
  public RowConverter(TableSchema schema) {
    this(schema, TypeConversions.fromLogicalToDataType(type(schema)));
  }

  RowConverter(TableSchema schema, DataType external) {
    this.schema = schema;
    this.objects = DataStructureConverters.getConverter(external);
    this.readers =
        IntStream.range(0, schema.width()).mapToObj(i -> new ValueReader(schema, i)).toList();
  }

  /** The columns of a query's result. */
  public static TableSchema schemaOf(String name, Table result) {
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

  public static RowType type(TableSchema schema) {
    return RowType.of(
        false,
        schema.columns().stream().map(Column::type).toArray(LogicalType[]::new),
        schema.names().toArray(String[]::new));
  }

  /** Comes before {@link #toRow} and {@link #fromObject}. */
  void open(ClassLoader classes) {
    objects.open(classes);
  }

  Row toRow(RowData typed, RowKind kind) {
    Row row = (Row) objects.toExternal(typed);
    row.setKind(kind);
    return row;
  }

  RowData fromObject(Object object) {
    return (RowData) objects.toInternal(object);
  }

  static boolean retracts(RowData row) {
    return row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE;
  }

  public GenericRowData typed(byte[] bytes) {
    RowData stored = Rows.wrap(bytes, readers.size());
    GenericRowData row = new GenericRowData(readers.size());
    for (int i = 0; i < readers.size(); i++) {
      row.setField(i, readers.get(i).read(stored));
    }
    return row;
  }

  public byte[] stored(RowData typed) {
    return stored(typed, -1, null);
  }

  /** With another value in one column. */
  byte[] stored(RowData typed, int column, @Nullable Object value) {
    if (writer == null) {
      writer = new RowWriter(schema);
    }
    writer.start();
    for (int i = 0; i < readers.size(); i++) {
      writer.set(i, i == column ? value : readers.get(i).stored(typed));
    }
    return writer.toBytes();
  }
}

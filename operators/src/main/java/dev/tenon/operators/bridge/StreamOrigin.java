package dev.tenon.operators.bridge;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.flink.ApiInternals;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;
import org.apache.flink.table.types.utils.TypeInfoDataTypeConverter;

/**
 * Where the rows of a program's stream come from, and how they take the form that an operator
 * reads.
 */
public sealed interface StreamOrigin {
  DataStream<?> stream();

  DataStream<Change> changes(LiveStep step, TableSchema schema);

  default BatchTable batch(LiveStep step, TableSchema schema) {
    DataStream<Change> changes = changes(step, schema);
    DataStream<Block> blocks =
        step.chain(
            "blocks", changes, changes.transform("blocks", Block.TYPE, new IntoBlocks(schema)));
    return new BatchTable(schema.label(), schema, blocks, true, BatchTable.Size.UNKNOWN);
  }

  /** The caller's own stream. */
  record External(DataStream<?> stream, DataType type, TableSchema schema) implements StreamOrigin {
    /** With the table's event time, and its primary key unless another is given. */
    public static External of(String name, Table table, List<String> key) {
      List<String> chosen = key.isEmpty() ? TableConversions.primaryKey(table) : key;
      External rows = of(name, TableConversions.toStream(name, table, chosen), chosen);
      return new External(
          rows.stream,
          rows.type,
          TableConversions.eventTime(table).map(rows.schema::withTime).orElse(rows.schema));
    }

    public static External of(String name, DataStream<?> stream, List<String> key) {
      DataType type =
          TypeInfoDataTypeConverter.toDataType(ApiInternals.typeFactory(), stream.getType());
      if (!LogicalTypeChecks.isCompositeType(type.getLogicalType())
          || LogicalTypeChecks.hasNested(
              type.getLogicalType(), part -> part.is(LogicalTypeRoot.RAW))) {
        throw new UserException(
                "cannot read %s as columns: its type is %s".formatted(name, stream.getType()))
            .hint(
                "use a POJO or a record whose fields have SQL types, or rows with returns(Types.ROW_NAMED(...))");
      }
      TableSchema keyed =
          TableSchema.of(
                  name,
                  LogicalTypeUtils.toRowType(
                      LogicalTypeUtils.removeTimeAttributes(type.getLogicalType())))
              .withKey(key);
      List<Column> columns =
          keyed.columns().stream()
              .map(
                  column ->
                      keyed.key().contains(column.name())
                          ? Column.of(column.name(), column.type().copy(false))
                          : column)
              .toList();
      return new External(stream, type, keyed.withColumns(columns));
    }

    @Override
    public DataStream<Change> changes(LiveStep step, TableSchema schema) {
      return convert(step, stream, schema);
    }

    private <T> DataStream<Change> convert(
        LiveStep step, DataStream<T> elements, TableSchema schema) {
      return step.chain(
          "in",
          elements,
          elements.transform(
              "in", Change.TYPE, new IntoChanges<>(type, schema, ApiInternals.ends(stream))));
    }
  }

  /** The result of a streaming operator. */
  record Live(DataStream<Change> stream) implements StreamOrigin {
    @Override
    public DataStream<Change> changes(LiveStep step, TableSchema schema) {
      return stream;
    }
  }

  /** The result of a batch operator, which keeps its order for the next one. */
  record Batch(BatchTable table) implements StreamOrigin {
    @Override
    public DataStream<Block> stream() {
      return table.blocks();
    }

    @Override
    public DataStream<Change> changes(LiveStep step, TableSchema schema) {
      return step.chain(
          "rows", stream(), stream().transform("rows", Change.TYPE, new OutOfBlocks()));
    }

    @Override
    public BatchTable batch(LiveStep step, TableSchema schema) {
      return table.withSchema(schema);
    }
  }
}

package dev.tenon;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Block;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.source.legacy.InputFormatSourceFunction;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogStoreHolder;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalogStore;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;
import org.apache.flink.table.types.utils.TypeInfoDataTypeConverter;

/**
 * Where the rows of a {@link RowStream} come from, and how they take the form that an operator
 * reads.
 */
sealed interface StreamOrigin {
  DataStream<?> stream();

  DataStream<Change> changes(LiveStep step, TableSchema schema);

  default BatchTable batch(LiveStep step, TableSchema schema) {
    DataStream<Change> changes = changes(step, schema);
    DataStream<Block> blocks =
        step.chain(
            "blocks", changes, changes.transform("blocks", Block.TYPE, new IntoBlocks(schema)));
    return new BatchTable(schema.label(), schema, blocks, true, BatchTable.Size.UNKNOWN);
  }

  /** Whether all sources upstream end. */
  default boolean ends() {
    return stream().getTransformation().getTransitivePredecessors().stream()
        .noneMatch(StreamOrigin::isEndlessSource);
  }

  /** An input format, which is how Flink SQL reads VALUES, ends though it is not declared to. */
  private static boolean isEndlessSource(Transformation<?> step) {
    return step instanceof WithBoundedness source
        && source.getBoundedness() != Boundedness.BOUNDED
        && !(step instanceof LegacySourceTransformation<?> legacy
            && legacy.getOperator().getUserFunction() instanceof InputFormatSourceFunction);
  }

  /** The caller's own stream. */
  record External(DataStream<?> stream, DataType type) implements StreamOrigin {
    static External of(String name, DataStream<?> stream) {
      DataType type = TypeInfoDataTypeConverter.toDataType(typeFactory(), stream.getType());
      if (!LogicalTypeChecks.isCompositeType(type.getLogicalType())
          || LogicalTypeChecks.hasNested(
              type.getLogicalType(), part -> part.is(LogicalTypeRoot.RAW))) {
        throw new UserException(
                "cannot read %s as columns: its type is %s".formatted(name, stream.getType()))
            .hint(
                "use a POJO or a record whose fields have SQL types, or rows with returns(Types.ROW_NAMED(...))");
      }
      return new External(stream, type);
    }

    /**
     * Flink makes its factory only with a catalog manager. Unlike a table environment, that loads
     * no planner.
     */
    private static DataTypeFactory typeFactory() {
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      Configuration config = new Configuration();
      return CatalogManager.newBuilder()
          .classLoader(loader)
          .config(config)
          .defaultCatalog("types", new GenericInMemoryCatalog("types"))
          .catalogStoreHolder(
              CatalogStoreHolder.newBuilder()
                  .catalogStore(new GenericInMemoryCatalogStore())
                  .classloader(loader)
                  .config(config)
                  .build())
          .build()
          .getDataTypeFactory();
    }

    TableSchema schema(String name) {
      return TableSchema.of(
          name,
          LogicalTypeUtils.toRowType(LogicalTypeUtils.removeTimeAttributes(type.getLogicalType())));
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
          elements.transform("in", Change.TYPE, new IntoChanges<>(type, schema, ends())));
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
          "rows",
          stream(),
          stream().transform("rows", Change.TYPE, new OutOfBlocks(schema.width())));
    }

    @Override
    public BatchTable batch(LiveStep step, TableSchema schema) {
      return table.withSchema(schema);
    }
  }
}

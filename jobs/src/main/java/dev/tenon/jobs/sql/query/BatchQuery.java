package dev.tenon.jobs.sql.query;

import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.jobs.sql.DateComparisons;
import dev.tenon.jobs.sql.EmptyColumns;
import dev.tenon.jobs.sql.FlinkSql;
import dev.tenon.jobs.sql.RangeFrames;
import dev.tenon.jobs.sql.SqlErrors;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.sort.PositionSort;
import dev.tenon.operators.bridge.IntoBlocks;
import dev.tenon.operators.bridge.RowConverter;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.utils.DataTypeUtils;

/**
 * A {@code sql} table over tables that end. The query runs in one task over its inputs in order, so
 * that its rows, their order and its floating-point sums are the same at any parallelism.
 */
public final class BatchQuery {
  private BatchQuery() {}

  static BatchTable run(
      String name, QueryStep query, List<BatchTable> inputs, StreamExecutionEnvironment env) {
    StreamTableEnvironment sql = FlinkSql.planner(env, RuntimeExecutionMode.BATCH, query.zone());
    sql.getConfig().set(ExecutionConfigOptions.TABLE_EXEC_RESOURCE_DEFAULT_PARALLELISM, 1);
    QueryText text = query.text();
    try {
      String statement = RangeFrames.mended(text.statement());
      List<BatchTable> tables = EmptyColumns.typedFor(statement, inputs);
      CarriedText carried = new CarriedText(text, statement, tables);
      for (BatchTable input : tables) {
        sql.createTemporaryView(
            SqlToken.quote(input.name()), rows(input.withSchema(carried.given(input.schema()))));
      }
      Table result = sql.sqlQuery(DateComparisons.mended(statement, sql, UnaryOperator.identity()));
      TableSchema columns = RowConverter.schemaOf(name, result);
      RowConverter rows = new RowConverter(columns);
      TableSchema schema = carried.restored(columns);
      DataStream<RowData> typed =
          sql.toDataStream(result, DataTypeUtils.toInternalDataType(RowConverter.type(columns)));
      // The branches of a union reach the task in no fixed order, so such rows go by their values.
      boolean inOrder = !text.hasUnion() || text.isOrdered();
      int[] order = IntStream.range(0, inOrder ? 0 : schema.width()).toArray();
      DataStream<Block> blocks =
          typed
              .map(row -> Change.put(rows.stored(row)), Change.TYPE)
              .setParallelism(1)
              .transform(name + ": pack", Block.TYPE, new IntoBlocks(schema, order))
              .setParallelism(1);
      BatchTable.Size size =
          inputs.stream()
              .map(BatchTable::size)
              .reduce(new BatchTable.Size(0, 0), BatchTable.Size::plus);
      return new BatchTable(name, query.withRoles(schema), blocks, inOrder, size);
    } catch (RuntimeException e) {
      throw SqlErrors.refusal(query.sql(), e, inputs.stream().map(BatchTable::schema).toList());
    }
  }

  /** A table's typed rows, in order and in one task. */
  public static DataStream<RowData> rows(BatchTable table) {
    RowConverter rows = new RowConverter(table.schema());

    FlatMapFunction<Block, RowData> unpack =
        (block, out) -> {
          for (Block.Cursor cursor = block.cursor(); cursor.next(); ) {
            out.collect(rows.typed(Rows.bytes(cursor.row())));
          }
        };
    return PositionSort.gather(table)
        .flatMap(unpack, InternalTypeInfo.of(RowConverter.type(table.schema())))
        .name(table.name() + ": unpack")
        .setParallelism(1);
  }
}

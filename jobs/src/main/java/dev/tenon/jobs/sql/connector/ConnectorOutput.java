package dev.tenon.jobs.sql.connector;

import static org.apache.flink.table.api.Expressions.$;

import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.jobs.sql.query.BatchQuery;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.bridge.IntoQuery;
import dev.tenon.operators.bridge.TableConversions;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.types.Row;

/** Writes a table through a Flink SQL connector on the class path. */
final class ConnectorOutput {
  private ConnectorOutput() {}

  /** Writes the rows in order, once all of them have been made. */
  static void attach(ConnectorTarget output, BatchTable table) {
    StreamTableEnvironment sql =
        ConnectorPlanning.planner(
            table.blocks().getExecutionEnvironment(), RuntimeExecutionMode.BATCH, null);
    insert(sql, output, table.schema(), sql.fromDataStream(BatchQuery.rows(table)));
  }

  /** Writes a log's rows, or a changing table's upserts and deletes. Returns the rejects. */
  static DataStream<Reject> attach(LiveStep step, ConnectorTarget output, LiveTable table) {
    if (step.rebuilt() > 0) {
      throw new UserException(
              "cannot apply this edit: %s is written through a connector, which would keep rows that no longer hold"
                  .formatted(table.name()))
          .hint("undo the edit, or empty the connector's table and run with --fresh");
    }
    StreamExecutionEnvironment env = table.changes().getExecutionEnvironment();
    StreamTableEnvironment sql =
        ConnectorPlanning.planner(env, RuntimeExecutionMode.STREAMING, null);
    LiveTable untimed =
        new LiveTable(
            table.name(),
            TableSchema.of(table.name(), table.schema().columns()).withKey(table.schema().key()),
            table.changes());
    SingleOutputStreamOperator<Row> rows =
        new IntoQuery(step, untimed, IntoQuery.Result.LOG).attach(untimed);
    int before = env.getTransformations().size();
    insert(sql, output, untimed.schema(), IntoQuery.table(sql, untimed.schema(), rows));
    List<Transformation<?>> all = env.getTransformations();
    ConnectorPlanning.assignUids(
        step, all.subList(before, all.size()), Set.of(rows.getTransformation()));
    return rows.getSideOutput(Reject.TAG);
  }

  private static void insert(
      StreamTableEnvironment sql, ConnectorTarget output, TableSchema schema, Table rows) {
    List<Column> columns = output.columns().isEmpty() ? schema.columns() : output.columns();
    TableSchema target =
        TableSchema.of(output.table(), columns)
            .withKey(output.key().isEmpty() ? schema.key() : output.key());
    Expression[] values =
        columns.stream()
            .map(
                column ->
                    $(schema.column(schema.position(column.name(), "write")).name())
                        .cast(DataTypes.of(column.type().copy(true)))
                        .as(column.name()))
            .toArray(Expression[]::new);
    ConnectorPlanning.asked(
        output.options(),
        () -> {
          String name = SqlToken.quote(output.table());
          sql.createTemporaryTable(
              name,
              ConnectorPlanning.descriptor(
                  output.options(), TableConversions.declare(target).build()));
          sql.createStatementSet().addInsert(name, rows.select(values)).attachAsDataStream();
          return name;
        });
  }
}

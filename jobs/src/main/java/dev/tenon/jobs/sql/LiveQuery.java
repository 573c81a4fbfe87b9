package dev.tenon.jobs.sql;

import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.types.Row;

/**
 * A {@code sql} table over live tables, run by Flink SQL's own streaming operators. The result is a
 * changing table if the step has a key, and otherwise a log.
 *
 * <p>LOADED crosses those operators as their first watermark; see {@link IntoQuery}.
 */
public final class LiveQuery {

  private LiveQuery() {}

  /**
   * A query's result, and what its job needs.
   *
   * @param replacements operators that take the place of the planner's, by transformation id
   */
  public record Planned(LiveResult result, Map<Integer, StreamOperatorFactory<?>> replacements) {}

  public static Planned plan(LiveStep step, QueryStep query, List<LiveTable> inputs) {
    StreamTableEnvironment sql =
        StreamTableEnvironment.create(
            inputs.get(0).changes().getExecutionEnvironment(),
            EnvironmentSettings.inStreamingMode());
    sql.getConfig().setLocalTimeZone(QueryZones.forFlink(query.zone()));
    QueryOperators operators = new QueryOperators(step);
    try {
      for (LiveTable input : inputs) {
        IntoQuery entrance = new IntoQuery(step, input, query);
        SingleOutputStreamOperator<Row> rows =
            step.chain(
                input.name() + " to sql",
                input.changes(),
                input
                    .changes()
                    .transform("", ExternalTypeInfo.<Row>of(entrance.rowType()), entrance));
        operators.addInput(rows, entrance.rowType());
        sql.createTemporaryView(SqlToken.quote(input.name()), table(sql, input, rows));
      }
      Table result = sql.sqlQuery(BatchQuery.statement(query));
      TypedRows rows = TypedRows.of(step.name(), result);
      TableSchema schema = rows.schema().withKey(query.key());
      DataStream<Row> changelog = changelog(sql, result, schema);
      operators.adopt(changelog);
      SingleOutputStreamOperator<Change> changes =
          step.chain(
              "from sql", changelog, changelog.transform("", Change.TYPE, new OutOfQuery(rows)));
      return new Planned(
          new LiveResult(new LiveTable(step.name(), schema, changes), operators.rejects()),
          operators.replacements());
    } catch (RuntimeException e) {
      throw SqlErrors.refusal(query.sql(), e, inputs.stream().map(LiveTable::schema).toList());
    }
  }

  private static Table table(StreamTableEnvironment sql, LiveTable input, DataStream<Row> changes) {
    Schema.Builder schema = schema(input.schema());
    IntoQuery.eventTime(input.schema())
        .ifPresent(
            time -> schema.watermark(input.schema().column(time).name(), "SOURCE_WATERMARK()"));
    return sql.fromChangelogStream(
        changes,
        schema.build(),
        input.isChanging() ? ChangelogMode.upsert() : ChangelogMode.insertOnly());
  }

  private static DataStream<Row> changelog(
      StreamTableEnvironment sql, Table result, TableSchema schema) {
    if (!schema.key().isEmpty()) {
      return sql.toChangelogStream(result, schema(schema).build(), ChangelogMode.upsert());
    }
    try {
      return sql.toChangelogStream(result, schema(schema).build(), ChangelogMode.insertOnly());
    } catch (TableException e) {
      if (!SqlErrors.reason(e).contains("doesn't support consuming")) {
        throw e;
      }
      throw new UserException("the rows of this query change after they are sent", e)
          .hint("name the columns that identify a row, with key: beside sql:");
    }
  }

  private static Schema.Builder schema(TableSchema table) {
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

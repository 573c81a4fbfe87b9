package dev.tenon.jobs.sql.query;

import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.jobs.sql.DateComparisons;
import dev.tenon.jobs.sql.FlinkSql;
import dev.tenon.jobs.sql.SqlErrors;
import dev.tenon.operators.bridge.IntoQuery;
import dev.tenon.operators.bridge.OutOfQuery;
import dev.tenon.operators.bridge.RowConverter;
import dev.tenon.operators.bridge.SettledRows;
import dev.tenon.operators.bridge.TableConversions;
import dev.tenon.operators.flink.sql.QueryOperators;
import dev.tenon.operators.flink.sql.SqlFailures;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.view.Views;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.TypeFamily;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.Row;

/**
 * A {@code sql} table over live tables, run by Flink SQL's own streaming operators. The result is a
 * changing table if the step has a key, and otherwise a log.
 *
 * <p>LOADED crosses those operators as their first watermark; see {@link IntoQuery}.
 */
final class LiveQuery {
  /** Which operators the planner is to choose. Stored state fits only those that made it. */
  enum Plan {
    CURRENT,
    /** As release 0.1.0 had them: Flink's own sums, and a result of upserts. */
    FIRST_RELEASE
  }

  /** A query's result, and the planner's operators that make it. */
  record Planned(LiveResult result, QueryOperators operators) {}

  private final LiveStep step;
  private final QueryStep query;
  private final List<LiveTable> inputs;
  private final Plan plan;
  private final StreamTableEnvironment sql;
  private final QueryOperators operators;

  LiveQuery(LiveStep step, QueryStep query, List<LiveTable> inputs, Plan plan) {
    this.step = step;
    this.query = query;
    this.inputs = inputs;
    this.plan = plan;
    StreamExecutionEnvironment env = inputs.get(0).changes().getExecutionEnvironment();
    sql =
        plan == Plan.CURRENT
            ? FlinkSql.planner(env, RuntimeExecutionMode.STREAMING, query.zone())
            : FlinkSql.plain(env, RuntimeExecutionMode.STREAMING, query.zone());
    operators = new QueryOperators(step, hasZonedTime() ? zone() : ZoneOffset.UTC);
  }

  Planned plan() {
    try {
      inputs.forEach(this::enter);
      Table result =
          sql.sqlQuery(
              DateComparisons.mended(query.text().statement(), sql, UnaryOperator.identity()));

      TableSchema schema = query.withRoles(RowConverter.schemaOf(step.name(), result));
      DataStream<Row> changelog = changelog(result, schema);
      operators.adopt(changelog);
      boolean upserts = plan == Plan.FIRST_RELEASE && !schema.key().isEmpty();
      OutOfQuery exit =
          new OutOfQuery(schema, upserts, schema.time() == null ? null : clock(result, schema));
      DataStream<Change> changes =
          step.chain("from sql", changelog, changelog.transform("", Change.TYPE, exit));
      LiveTable table = new LiveTable(step.name(), schema, changes);
      if (table.isChanging()) {
        table = Views.current(step, SettledRows.of(step, table));
      }
      return new Planned(new LiveResult(table, operators.rejects()), operators);
    } catch (RuntimeException e) {
      throw SqlErrors.refusal(query.sql(), e, inputs.stream().map(LiveTable::schema).toList());
    }
  }

  private void enter(LiveTable input) {
    IntoQuery.Result result =
        !query.key().isEmpty()
            ? IntoQuery.Result.CHANGING
            : query.time() != null ? IntoQuery.Result.TIMED_LOG : IntoQuery.Result.LOG;
    IntoQuery entrance = new IntoQuery(step, input, result);
    SingleOutputStreamOperator<Row> rows = entrance.attach(input);
    operators.addInput(rows, entrance.rowType());
    sql.createTemporaryView(
        SqlToken.quote(input.name()), IntoQuery.table(sql, input.schema(), rows));
  }

  private DataStream<Row> changelog(Table result, TableSchema schema) {
    if (!schema.key().isEmpty()) {
      // With retractions, a row whose new version fails does not stay in its old one.
      return plan == Plan.CURRENT
          ? sql.toChangelogStream(
              result,
              TableConversions.declare(schema.withKey(List.of())).build(),
              ChangelogMode.all())
          : sql.toChangelogStream(
              result, TableConversions.declare(schema).build(), ChangelogMode.upsert());
    }
    try {
      return sql.toChangelogStream(
          result, TableConversions.declare(schema).build(), ChangelogMode.insertOnly());
    } catch (TableException e) {
      if (!SqlFailures.reason(e).contains("doesn't support consuming")) {
        throw e;
      }
      throw new UserException("the rows of this query change after they are sent", e)
          .hint("name the columns that identify a row, with key: beside sql:");
    }
  }

  private OutOfQuery.Clock clock(Table result, TableSchema schema) {
    ColumnRef time = timeOf(schema);
    TypeFamily.require(time, "take the time from", "dates or timestamps", TypeFamily.TIME);
    if (!schema.key().isEmpty()) {
      throw new UserException(
              "a live query cannot have both a key and a time: its rows skip versions, which an as-of join would need")
          .hint("leave out key, and make a log with a window or with OVER");
    }
    if (timedLogs().isEmpty()) {
      throw new UserException("the query has a time, but no log that it reads has one")
          .hint("give its input a time as well");
    }
    boolean isEventTime =
        LogicalTypeChecks.isRowtimeAttribute(
            result.getResolvedSchema().getColumnDataTypes().get(time.position()).getLogicalType());
    Duration lag = query.lateness().plus(isEventTime ? Duration.ZERO : operators.longestWindow());
    int shift = Boolean.compare(hasZonedTime(), Times.isZoned(time.column().type()));
    return new OutOfQuery.Clock(lag, zone(), shift);
  }

  private List<TableSchema> timedLogs() {
    return inputs.stream()
        .filter(input -> !input.isChanging() && input.schema().time() != null)
        .map(LiveTable::schema)
        .toList();
  }

  private boolean hasZonedTime() {
    return timedLogs().stream().anyMatch(log -> Times.isZoned(timeOf(log).column().type()));
  }

  private static ColumnRef timeOf(TableSchema table) {
    return new ColumnRef(
        table, table.position(Objects.requireNonNull(table.time()), "take the time from"));
  }

  private ZoneId zone() {
    return Objects.requireNonNullElse(query.zone(), ZoneOffset.UTC);
  }
}

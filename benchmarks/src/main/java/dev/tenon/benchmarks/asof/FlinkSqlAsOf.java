package dev.tenon.benchmarks.asof;

import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.rows.Rows;
import java.time.Duration;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/**
 * The peer: Flink SQL's event-time temporal join, at its best. It gets internal rows and object
 * reuse, needs no deduplication of the quotes, and sees a watermark after every stretch of the
 * tape, since it sorts all of a key's waiting versions at each timer.
 */
public final class FlinkSqlAsOf {
  private FlinkSqlAsOf() {}

  /** Takes the same arguments as {@link TenonAsOf}. */
  public static void main(String[] arguments) throws Exception {
    Contest contest = Contest.of(arguments);
    StreamExecutionEnvironment env = contest.environment(new Configuration());
    StreamTableEnvironment sql = StreamTableEnvironment.create(env);
    Tape.Tables tape = Tape.open(env, contest.symbols(), Duration.ZERO);
    register(sql, tape.trades(), Schema.newBuilder());
    register(sql, tape.quotes(), Schema.newBuilder().primaryKey("ric"));
    Table priced =
        sql.sqlQuery(
            "SELECT t.*, bid, ask FROM trades t LEFT JOIN quotes FOR SYSTEM_TIME AS OF t.ts q ON t.ric = q.ric");
    DataStream<RowData> rows =
        sql.toDataStream(priced, priced.getResolvedSchema().toSourceRowDataType().toInternal());
    contest.run(rows.filter(contest::count));
  }

  static void register(StreamTableEnvironment sql, LiveTable table, Schema.Builder schema) {
    int width = table.schema().width();
    DataStream<RowData> rows =
        table
            .changes()
            .map(
                change -> Rows.wrap(change.row(), width),
                InternalTypeInfo.of(table.schema().storedType()));
    sql.createTemporaryView(
        table.name(), rows, schema.watermark("ts", "SOURCE_WATERMARK()").build());
  }
}

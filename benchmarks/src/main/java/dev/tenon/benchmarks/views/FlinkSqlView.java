package dev.tenon.benchmarks.views;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.rows.Rows;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.Row;

/**
 * The peer: Flink SQL's left join of two upsert streams, or its GROUP BY of one, with object reuse
 * and without its upsert materializer, which it can do without because no order changes its
 * instrument.
 */
public final class FlinkSqlView {
  private FlinkSqlView() {}

  /** Takes a {@link Setup}. */
  public static void main(String[] arguments) throws Exception {
    Setup setup = Setup.of(arguments);
    StreamExecutionEnvironment env = setup.environment(new Configuration());
    StreamTableEnvironment sql = StreamTableEnvironment.create(env);
    sql.getConfig().set("table.exec.sink.upsert-materialize", "NONE");
    if (!setup.conflation().isZero()) {
      sql.getConfig()
          .set("table.exec.mini-batch.enabled", "true")
          .set("table.exec.mini-batch.allow-latency", setup.conflation().toMillis() + "ms")
          .set("table.exec.mini-batch.size", "1000000");
    }
    MarketSource.Tables tables = MarketSource.open(env);
    register(sql, tables.orders());
    register(sql, tables.prices());
    boolean groups = setup.market().work == Market.Work.GROUPS;
    String columns =
        groups
            ? "trader STRING PRIMARY KEY NOT ENFORCED, total BIGINT, most INT"
            : "orderId BIGINT PRIMARY KEY NOT ENFORCED, ric STRING, quantity INT, trader STRING, bid DOUBLE, ask DOUBLE";
    String query =
        groups
            ? "SELECT trader, SUM(CAST(quantity AS BIGINT)), MAX(quantity) FROM orders GROUP BY trader"
            : "SELECT o.*, bid, ask FROM orders o LEFT JOIN prices p ON o.ric = p.ric";
    sql.executeSql("CREATE TABLE checked (" + columns + ") WITH ('connector' = 'market')");
    JobClient job = sql.executeSql("INSERT INTO checked " + query).getJobClient().orElseThrow();
    setup.measure(job, setup::measureRate);
  }

  // The API asks for Row, but goes by the stream's type; internal rows spare the peer a conversion.
  @SuppressWarnings("unchecked")
  private static void register(StreamTableEnvironment sql, LiveTable table) {
    int width = table.schema().width();
    DataStream<?> rows =
        table
            .changes()
            .filter(change -> change.kind() == Change.Kind.PUT)
            .map(
                change -> Rows.wrap(change.row(), width),
                InternalTypeInfo.of(table.schema().storedType()));
    Schema schema = Schema.newBuilder().primaryKey(table.schema().key()).build();
    sql.createTemporaryView(
        table.name(),
        sql.fromChangelogStream((DataStream<Row>) rows, schema, ChangelogMode.upsert()));
  }
}

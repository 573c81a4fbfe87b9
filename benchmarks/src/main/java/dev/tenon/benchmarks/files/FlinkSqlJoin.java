package dev.tenon.benchmarks.files;

import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.RunOptions;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** The peer: Flink SQL in batch mode, with the managed memory that Tenon gives itself. */
public final class FlinkSqlJoin {
  private static final String ORDER = "order_id BIGINT, customer_id BIGINT, amount DOUBLE";

  private FlinkSqlJoin() {}

  /** Takes the orders, the customers and the output directory. */
  public static void main(String[] paths) throws Exception {
    Configuration batch =
        new Configuration().set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
    StreamTableEnvironment sql =
        StreamTableEnvironment.create(
            Cluster.environment(RunOptions.DEFAULT, Map.of(), batch),
            EnvironmentSettings.inBatchMode());
    sql.getConfig().set("execution.batch.adaptive.auto-parallelism.enabled", "false");
    create(sql, "orders", ORDER, paths[0]);
    create(sql, "customers", "customer_id BIGINT, name STRING, region BIGINT", paths[1]);
    create(sql, "joined", ORDER + ", name STRING, region BIGINT", paths[2]);
    sql.executeSql(
            "INSERT OVERWRITE joined SELECT o.*, name, region FROM orders o JOIN customers c ON o.customer_id = c.customer_id")
        .await();
    System.exit(0);
  }

  /**
   * Flink cannot skip a header, but a header's key fails to parse, becomes null and joins nothing.
   */
  private static void create(StreamTableEnvironment sql, String name, String columns, String path) {
    sql.executeSql(
        "CREATE TABLE %s (%s) WITH ('connector' = 'filesystem', 'format' = 'csv', 'csv.ignore-parse-errors' = 'true', 'path' = '%s')"
            .formatted(name, columns, path.replace("'", "''")));
  }
}

package dev.tenon.jobs.sql;

import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.operators.bridge.RowConverter;
import dev.tenon.schemas.TableSchema;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** A planner over tables without rows. It answers questions about SQL, and adds to no job. */
public final class DryRunPlanner {
  private final StreamExecutionEnvironment env = new StreamExecutionEnvironment();
  private final StreamTableEnvironment sql;

  public DryRunPlanner(RuntimeExecutionMode mode) {
    sql = FlinkSql.planner(env, mode, null);
  }

  public StreamTableEnvironment planner() {
    return sql;
  }

  /** Makes a table known, in place of any other of that name. */
  public void declare(String name, TableSchema schema) {
    declare(name, schema, UnaryOperator.identity());
  }

  /** Likewise for a view of the table. */
  public void declare(String name, TableSchema schema, UnaryOperator<Table> view) {
    Table empty =
        sql.fromDataStream(
            env.fromData(List.<RowData>of(), InternalTypeInfo.of(RowConverter.type(schema))));
    sql.dropTemporaryView(SqlToken.quote(name));
    sql.createTemporaryView(SqlToken.quote(name), view.apply(empty));
  }
}

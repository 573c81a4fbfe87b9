package dev.tenon.jobs.sql;

import java.time.ZoneId;
import java.time.ZoneOffset;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.config.AggregatePhaseStrategy;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.jspecify.annotations.Nullable;

/** Sets up Flink's SQL planner, for expressions and for queries in both modes. */
public final class FlinkSql {
  private FlinkSql() {}

  /** A planner as Flink has it, which adds to a job. Without a zone, its session is in UTC. */
  public static StreamTableEnvironment plain(
      StreamExecutionEnvironment env, RuntimeExecutionMode mode, @Nullable ZoneId zone) {
    StreamTableEnvironment sql =
        StreamTableEnvironment.create(
            env,
            mode == RuntimeExecutionMode.BATCH
                ? EnvironmentSettings.inBatchMode()
                : EnvironmentSettings.inStreamingMode());
    setZone(sql, zone);
    return sql;
  }

  /** Likewise, with Tenon's functions. */
  public static StreamTableEnvironment planner(
      StreamExecutionEnvironment env, RuntimeExecutionMode mode, @Nullable ZoneId zone) {
    StreamTableEnvironment sql = plain(env, mode, zone);
    for (ExactAggregate.Kind kind : ExactAggregate.Kind.values()) {
      sql.createTemporarySystemFunction(kind.name(), new ExactAggregate(kind));
    }
    sql.createTemporarySystemFunction(RangeFrames.EpochNanos.NAME, new RangeFrames.EpochNanos());
    // A batch query has one task, and in a live one a late or failing row must still be a row.
    sql.getConfig()
        .set(
            OptimizerConfigOptions.TABLE_OPTIMIZER_AGG_PHASE_STRATEGY,
            AggregatePhaseStrategy.ONE_PHASE);
    return sql;
  }

  /** Flink wants GMT+01:00 for the offset +01:00. */
  public static void setZone(StreamTableEnvironment sql, @Nullable ZoneId zone) {
    ZoneId plain = zone == null ? ZoneOffset.UTC : zone.normalized();
    sql.getConfig()
        .setLocalTimeZone(
            plain instanceof ZoneOffset offset ? ZoneId.ofOffset("GMT", offset) : plain);
  }
}

package dev.tenon.jobs.connector;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.plan.ColumnNeeds;
import dev.tenon.schemas.TableSchema;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** What the planner of a batch job tells its {@link BatchReader}s. */
public interface BatchScope {
  Pipeline pipeline();

  Terminal terminal();

  StreamExecutionEnvironment env();

  /** What the job needs of a table's columns. It is known once all tables are open. */
  ColumnNeeds needs(String table);

  /** Whether the plan is only looked at, so that no server need be asked. */
  boolean isDryRun();

  /** Lists an input in the summary, and returns the name under which to count its rows. */
  String addInput(TableSchema schema, BatchTable.Size size, Map<String, Object> details);
}

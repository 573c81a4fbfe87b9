package dev.tenon.jobs.live;

import dev.tenon.jobs.file.Typing;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.plan.BatchPlanner;
import dev.tenon.jobs.plan.LivePlanner;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.batch.BatchSettings;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Makes the tables that end, of which a live job needs the rows, before that job starts. */
record Staging(Path folder, Map<String, StagedTable> tables) {

  /** Runs one batch job for each in this process, so that a cluster gets only the live job. */
  static Staging run(Pipeline pipeline, Path stateDirectory, Terminal terminal) throws Exception {
    Staging staging = new Staging(new Path(stateDirectory, "tables"), new HashMap<>());
    for (String name : LivePlanner.endingInputs(pipeline)) {
      StreamExecutionEnvironment env = Cluster.inThisProcess(BatchSettings.defaults());
      try (BatchPlanner planner =
          new BatchPlanner(pipeline, env, terminal, Map.of(name, Typing.ALWAYS))) {
        staging.tables.put(name, StagedTable.write(planner.versions(name), staging.folder));
      }
    }
    return staging;
  }

  /** Deletes what earlier starts left, once the job that needs none of it has been accepted. */
  void deleteOthers() throws IOException {
    FileSystem files = folder.getFileSystem();
    if (!files.exists(folder)) {
      return;
    }
    for (FileStatus file : files.listStatus(folder)) {
      if (tables.values().stream()
          .noneMatch(table -> table.path().endsWith("/" + file.getPath().getName()))) {
        files.delete(file.getPath(), false);
      }
    }
  }
}

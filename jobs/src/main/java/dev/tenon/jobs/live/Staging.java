package dev.tenon.jobs.live;

import dev.tenon.jobs.pipeline.FileTable;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.plan.BatchPlanner;
import dev.tenon.jobs.plan.LivePlanner;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.batch.BatchSettings;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.plan.Step;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Typing;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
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
        BatchTable rows =
            keepsVersions(pipeline, pipeline.table(name))
                ? planner.versions(name)
                : planner.table(name);
        staging.tables.put(name, StagedTable.write(rows, staging.folder));
      }
    }
    return staging;
  }

  /** Whether the steps that read a file with a key want all its rows, or the last of each key. */
  private static boolean keepsVersions(Pipeline pipeline, TableDefinition table) {
    List<Boolean> wishes =
        pipeline.tables().values().stream()
            .filter(
                other ->
                    other.step().inputs().contains(table.name()) && !pipeline.ends(other.name()))
            .map(
                other ->
                    other.step() instanceof Step step
                        && step.reading() != Step.Reading.CURRENT_ROWS)
            .toList();
    boolean versions = wishes.contains(true);
    boolean last =
        wishes.contains(false)
            || pipeline.outputs().stream().anyMatch(output -> output.table().equals(table.name()))
            || (pipeline.sessions() != null
                && pipeline.sessions().joinable().contains(table.name()));
    // Without a time or a filter, sending every row in order also ends on the last of each key.
    if (versions
        && last
        && table.step() instanceof FileTable file
        && !file.key().isEmpty()
        && (file.time() != null || table.where() != null)) {
      throw new UserException(
              "a live job cannot use both every row of %s and the last row of each key"
                  .formatted(table.name()))
          .hint("define the file twice, under two names")
          .at(table.place());
    }
    return versions;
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

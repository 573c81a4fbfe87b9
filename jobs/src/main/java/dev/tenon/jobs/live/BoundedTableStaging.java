package dev.tenon.jobs.live;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.plan.BatchPlanner;
import dev.tenon.jobs.plan.LivePlanner;
import dev.tenon.jobs.recovery.StoredState;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.batch.BatchSettings;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.plan.Step;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Typing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Makes the tables that end, of which a live job needs the rows, and the first version of those
 * with {@code refresh}. A plan needs their types and digests.
 */
record BoundedTableStaging(Path folder, Map<String, StagedTable> tables) {
  /** Runs one batch job for each in this process, so that a cluster gets only the live job. */
  static BoundedTableStaging run(
      Pipeline pipeline, LiveOptions options, Path folder, Terminal terminal) throws Exception {
    BoundedTableStaging staging = new BoundedTableStaging(folder, new HashMap<>());
    for (String name : LivePlanner.stagedInputs(pipeline)) {
      TableDefinition table = pipeline.table(name);
      try {
        staging.tables.put(
            name,
            table.isPolled()
                ? StagedTable.write(table.step(), terminal, folder)
                : runBatch(pipeline, table, options, folder, terminal));
      } catch (UserException e) {
        throw e.at(table.place());
      }
    }
    return staging;
  }

  private static StagedTable runBatch(
      Pipeline pipeline, TableDefinition table, LiveOptions options, Path folder, Terminal terminal)
      throws Exception {
    String name = table.name();
    StreamExecutionEnvironment env =
        Cluster.inThisProcess(options.forStaging(), BatchSettings.defaults());
    try (BatchPlanner planner =
        new BatchPlanner(pipeline, env, terminal, Map.of(name, Typing.ALWAYS))) {
      boolean versions = keepsVersions(pipeline, table);
      BatchTable rows = versions ? planner.versions(name) : planner.table(name);
      return StagedTable.write(rows, !versions && !rows.schema().key().isEmpty(), folder);
    }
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
        && table.step() instanceof Source source
        && source.isScan()
        && !source.key().isEmpty()
        && (source.time() != null || table.where() != null)) {
      throw new UserException(
              "a live job cannot use both every row of %s and the last row of each key"
                  .formatted(table.name()))
          .hint("define the file twice, under two names")
          .at(table.place());
    }
    return versions;
  }

  /** Those of the folder's files that neither this start nor the state that it restores needs. */
  List<Path> obsolete(Set<String> files, @Nullable StoredState stored) {
    Set<String> rest = new TreeSet<>(files);
    tables.forEach(
        (name, table) -> {
          rest.remove(table.file());
          if (stored != null && stored.lineage().parts().containsKey(name)) {
            stored.stagedFiles(name).forEach(rest::remove);
          }
        });
    return rest.stream().map(file -> new Path(folder, file)).toList();
  }
}

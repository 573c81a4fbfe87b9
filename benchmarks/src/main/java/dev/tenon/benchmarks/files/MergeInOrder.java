package dev.tenon.benchmarks.files;

import dev.tenon.jobs.file.FileInput;
import dev.tenon.jobs.file.FileOutput;
import dev.tenon.jobs.file.FileScan;
import dev.tenon.jobs.file.FileSource;
import dev.tenon.jobs.file.options.FileTable;
import dev.tenon.jobs.file.options.FileTarget;
import dev.tenon.jobs.file.options.ReadOptions;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.RunOptions;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchSettings;
import dev.tenon.operators.merge.MergeTree;
import dev.tenon.operators.merge.Merges;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Merge;
import dev.tenon.schemas.text.Typing;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A merge with its tree chosen by the caller, which users cannot do. */
public final class MergeInOrder {
  private MergeInOrder() {}

  /** Takes "smallest-first" or "left-to-right", a glob, and the output file. */
  public static void main(String[] args) throws Exception {
    Terminal terminal = Terminal.ofProcess();
    String base = terminal.directory().toString();
    StreamExecutionEnvironment env =
        Cluster.environment(RunOptions.DEFAULT, Map.of(), BatchSettings.defaults());
    List<FileInput> files =
        FileInput.open(
            FileTable.of(args[1], base, ReadOptions.DEFAULT),
            FileInput.Grouping.EACH_MATCH,
            terminal);
    List<FileScan> scans =
        files.parallelStream()
            .map(
                file ->
                    new FileScan(
                        file,
                        file.schema(column -> column.equals("id") ? Typing.ALWAYS : Typing.NEVER),
                        SourceFilter.NONE,
                        null,
                        List.of(),
                        file.name()))
            .toList();
    BatchInputs inputs = FileSource.read(env, scans);
    MergeTree tree =
        args[0].equals("left-to-right")
            ? MergeTree.leftToRight(inputs.inputs(), JoinKind.FULL)
            : MergeTree.smallestFirst(inputs.inputs(), JoinKind.FULL);
    try (FileOutput output =
        FileOutput.prepare(new FileTarget("merged", "", args[2], base, null, false), terminal)) {
      output.attach(Merges.merge("merged", inputs, Merge.on("id"), tree));
      env.execute();
      output.commit();
    }
    System.exit(0);
  }
}

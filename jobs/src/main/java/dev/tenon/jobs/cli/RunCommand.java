package dev.tenon.jobs.cli;

import dev.tenon.jobs.batch.BatchRun;
import dev.tenon.jobs.live.LiveRun;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.jobs.recovery.StartOptions;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.sql.connector.ConnectorPlanning;
import dev.tenon.schemas.UserException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** Runs a pipeline file. */
@Command(
    description = "Run a pipeline file: as a batch if all its sources end, else until stopped.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class RunCommand implements Callable<Integer> {
  @ParentCommand Main main;
  @Mixin RunFlags run;

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline's YAML file.")
  String path;

  @Option(
      names = "--fresh",
      order = 1,
      description = "Drop the stored state and start from the inputs.")
  boolean fresh;

  @Option(
      names = "--reset-outputs",
      order = 2,
      description =
          "Allow replacing the rows of an output topic that no stored state accounts for.")
  boolean resetOutputs;

  @Option(
      names = "--from-savepoint",
      paramLabel = "PATH",
      order = 3,
      description = "Restore this savepoint in place of the last checkpoint.")
  @Nullable String savepoint;

  @Option(
      names = "--report",
      paramLabel = "FILE.json",
      order = 4,
      description = "After a batch, write the inputs' details and the row counts as JSON.")
  @Nullable String report;

  @Override
  public Integer call() throws Exception {
    Terminal terminal = main.terminal();
    Pipeline pipeline = PipelineFile.read(path, terminal.directory(), terminal.environment());
    if (pipeline.outputs().isEmpty() && pipeline.sessions() == null) {
      throw new UserException("the pipeline has no outputs")
          .hint("add one, as in outputs: {TABLE: {file: \"-\"}}")
          .at(path);
    }
    try {
      run(pipeline, terminal);
    } catch (Exception e) {
      throw ConnectorPlanning.withoutSecrets(e, pipeline).orElseThrow(() -> e);
    }
    return 0;
  }

  private void run(Pipeline pipeline, Terminal terminal) throws Exception {
    if (pipeline.ends()) {
      if (savepoint != null) {
        throw new UserException(
            "--from-savepoint is for a pipeline that does not end, and this one runs as a batch");
      }
      BatchRun.run(pipeline, run.options(), resetOutputs, report, terminal);
    } else {
      if (report != null) {
        throw new UserException("--report is for a batch, and this pipeline does not end");
      }
      String from =
          savepoint == null || savepoint.contains(":/")
              ? savepoint
              : terminal.directory().resolve(savepoint).toUri().getPath();
      LiveRun.run(pipeline, run.options(), new StartOptions(fresh, resetOutputs, from), terminal);
    }
  }
}

package dev.tenon.jobs.cli;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.jobs.plan.Explanation;
import dev.tenon.jobs.run.Terminal;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** Checks a pipeline file and prints its plan. */
@Command(
    description =
        "Check a pipeline file and print its plan: schemas, keys and what bounds the state.")
final class ExplainCommand implements Runnable {
  @ParentCommand Main main;
  @CommandLine.Spec CommandLine.Model.CommandSpec spec;

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline's YAML file.")
  String path;

  @Override
  public void run() {
    Terminal terminal = main.terminal();
    Pipeline pipeline = PipelineFile.read(path, terminal.directory(), terminal.environment());
    Explanation.of(pipeline, terminal).print(spec.commandLine().getOut());
  }
}

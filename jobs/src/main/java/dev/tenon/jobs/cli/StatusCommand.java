package dev.tenon.jobs.cli;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.status.PipelineStatus;
import dev.tenon.jobs.status.StatusReader;
import dev.tenon.jobs.status.StatusText;
import dev.tenon.schemas.UserException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** Prints a live job's last report. */
@Command(
    description =
        "Show how far behind a live pipeline is, its tables' times and counts, and its last checkpoint.")
final class StatusCommand implements Runnable {
  @ParentCommand Main main;
  @CommandLine.Spec CommandLine.Model.CommandSpec spec;
  @Mixin ListFormat format;

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline's YAML file.")
  String path;

  @Override
  public void run() {
    Terminal terminal = main.terminal();
    boolean json = format.isJsonLines();
    Pipeline pipeline = PipelineFile.read(path, terminal.directory(), terminal.environment());
    if (pipeline.ends()) {
      throw new UserException("the pipeline runs as a batch, which has no status").at(path);
    }
    try (StatusReader reader = new StatusReader(pipeline)) {
      PipelineStatus status =
          reader
              .latest()
              .orElseThrow(
                  () ->
                      new UserException(
                              "%s has not reported to topic %s"
                                  .formatted(pipeline.name(), reader.topic()))
                          .hint("it has never run, or may not write that topic"));
      (json ? StatusText.jsonLines(status) : StatusText.lines(pipeline.name(), status))
          .forEach(spec.commandLine().getOut()::println);
    }
  }
}

package dev.tenon.jobs.cli;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.session.JoinRequest;
import dev.tenon.jobs.watch.SessionConsole;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.spec.JoinKind;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** Opens a session join on a running pipeline. */
@Command(
    description = {
      "Join rows from standard input to a running pipeline's table, and show them ticking.",
      "Each line is a row in JSON, or {\"deleted\": KEY}. On a terminal the rows tick until Ctrl-C; otherwise each change is a line of JSON, and the session closes once all input is answered."
    },
    sortOptions = false,
    footer = {
      "",
      "Example: echo '{\"id\": 1, \"ric\": \"VOD.L\"}' |",
      "           tenon session pipeline.yaml --right prices --on ric --key id"
    })
final class SessionCommandLine implements Callable<Integer> {
  @ParentCommand Main main;

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline's YAML file.")
  String path;

  @Option(
      names = "--right",
      required = true,
      paramLabel = "TABLE",
      description = "A joinable table or view.")
  String right;

  @Option(
      names = "--on",
      required = true,
      split = ",",
      paramLabel = "K",
      description = "The rows' columns that hold that table's key.")
  List<String> on;

  @Option(
      names = "--key",
      required = true,
      split = ",",
      paramLabel = "K",
      description = "The columns that identify a row.")
  List<String> key;

  @Option(
      names = "--how",
      paramLabel = "left|inner",
      description = "Whether a row without a partner is shown. Default: left.")
  String how = "left";

  @Override
  public Integer call() throws IOException, InterruptedException {
    Terminal terminal = main.terminal();
    Pipeline pipeline = PipelineFile.read(path, terminal.directory(), terminal.environment());
    JoinRequest request =
        new JoinRequest(
            right, on, key, Choices.pick("--how", how, List.of(JoinKind.LEFT, JoinKind.INNER)));
    try (StopSignal stop = new StopSignal()) {
      SessionConsole.run(pipeline, request, terminal, stop::isAsked);
    }
    return 0;
  }
}

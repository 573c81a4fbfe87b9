package dev.tenon.jobs.cli;

import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.watch.Watch;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** Shows a topic's table. */
@Command(
    description = {
      "Show a Kafka table or output as a grid that updates in place.",
      "Where standard output is no terminal, each change is a line of JSON."
    },
    footer = {"", "Example: tenon watch pipeline.yaml order_prices"})
final class WatchCommand implements Callable<Integer> {
  @ParentCommand Main main;

  @Parameters(index = "0", paramLabel = "PIPELINE", description = "The pipeline's YAML file.")
  String path;

  @Parameters(
      index = "1",
      paramLabel = "TABLE",
      description = "A table that it reads from Kafka or writes to it.")
  String table;

  @Option(
      names = "--once",
      description = "Print the current rows, as CSV or on a terminal as a grid, and exit.")
  boolean once;

  @Override
  public Integer call() throws IOException {
    Terminal terminal = main.terminal();
    Watch watch =
        new Watch(
            PipelineFile.read(path, terminal.directory(), terminal.environment()), table, terminal);
    if (once) {
      watch.printOnce();
    } else {
      try (StopSignal stop = new StopSignal()) {
        watch.follow(stop::isAsked);
      }
    }
    return 0;
  }
}

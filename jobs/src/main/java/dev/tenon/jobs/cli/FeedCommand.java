package dev.tenon.jobs.cli;

import dev.tenon.jobs.feed.FilePublisher;
import dev.tenon.jobs.file.options.FileTable;
import dev.tenon.jobs.file.options.ReadingSyntax;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.FileCommand;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.syntax.OptionKey;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** Writes a file's rows to a topic. */
@Command(
    description =
        "Write a file's rows to a Kafka table's topic. A file with a bad row writes nothing.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {"", "Example: tenon feed pipeline.yaml prices prices.csv"})
final class FeedCommand implements Runnable {

  @ParentCommand Main main;
  @CommandLine.Spec CommandLine.Model.CommandSpec spec;

  @Parameters(index = "0", paramLabel = "PIPELINE", description = "The pipeline's YAML file.")
  String path;

  @Parameters(index = "1", paramLabel = "TABLE", description = "A table that it reads from Kafka.")
  String table;

  @Parameters(
      index = "2",
      paramLabel = "FILE",
      description = "A file, a directory of parts, a glob, or - for standard input.")
  String file;

  private FeedCommand() {}

  static CommandLine create() {
    CommandLine line = new CommandLine(new FeedCommand());
    JoinFilesCommand.addFlags(line.getCommandSpec(), flags());
    return line;
  }

  private static List<OptionKey> flags() {
    // The topic's table has the types.
    return ReadingSyntax.KEYS.stream().filter(key -> !key.name().equals("type")).toList();
  }

  @Override
  public void run() {
    Terminal terminal = main.terminal();
    Pipeline pipeline = PipelineFile.read(path, terminal.directory(), terminal.environment());
    Pipeline reading =
        FileCommand.named("concat")
            .pipeline(
                List.of(file), JoinFilesCommand.given(spec, flags()), "-", terminal.directory());
    FilePublisher.run(pipeline, table, (FileTable) reading.table(file).step(), terminal);
  }
}

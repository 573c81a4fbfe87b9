package dev.tenon.jobs.cli;

import dev.tenon.jobs.feed.RejectExport;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.source.TopicExtent;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.status.RejectGroups;
import dev.tenon.jobs.status.RejectReader;
import dev.tenon.jobs.status.StatusText;
import dev.tenon.jobs.status.StoredReject;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** Lists or exports a live job's rejects. */
@Command(
    description = "List a live pipeline's rejects by table and reason, or export their records.",
    sortOptions = false,
    footer = {"", "Example: tenon rejects pipeline.yaml --table orders --export orders.jsonl"})
final class RejectsCommand implements Callable<Integer> {
  @ParentCommand Main main;
  @CommandLine.Spec CommandLine.Model.CommandSpec spec;
  @Mixin ListFormat format;

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline's YAML file.")
  String path;

  @Option(names = "--table", paramLabel = "TABLE", description = "Only the rejects of this table.")
  @Nullable String table;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Only those rejected at or after this time, which is UTC unless it has a zone.")
  @Nullable String since;

  @Option(
      names = "--export",
      paramLabel = "FILE.jsonl",
      description = "Write their rows, for tenon feed to take back after correction.")
  @Nullable String export;

  @Override
  public Integer call() throws IOException {
    Terminal terminal = main.terminal();
    Pipeline pipeline = PipelineFile.read(path, terminal.directory(), terminal.environment());
    PrintWriter out = spec.commandLine().getOut();
    if (export != null) {
      try (RejectExport file = new RejectExport(pipeline, export, terminal.directory())) {
        read(pipeline, file);
        file.finish(path, terminal);
      }
    } else if (format.isJsonLines()) {
      read(pipeline, reject -> out.println(reject.json()));
    } else {
      RejectGroups groups = new RejectGroups();
      read(pipeline, groups::add);
      if (groups.groups().isEmpty()) {
        terminal.say("no rejects in topic " + pipeline.rejectsTopic());
      } else {
        StatusText.lines(groups.groups()).forEach(out::println);
      }
    }
    return 0;
  }

  private void read(Pipeline pipeline, Consumer<StoredReject> visitor) {
    String wanted = table == null || table.startsWith("(") ? table : pipeline.table(table).name();
    long from = since == null ? Long.MIN_VALUE : TopicExtent.epochMillis(since, null);
    try (RejectReader reader =
        new RejectReader(new KafkaClients(pipeline.live()), pipeline.rejectsTopic())) {
      reader.read(
          reject -> {
            if ((wanted == null || wanted.equals(reject.table()))
                && reject.time().toEpochMilli() >= from) {
              visitor.accept(reject);
            }
          });
    }
  }
}

package dev.tenon.jobs.cli;

import dev.tenon.jobs.live.LiveRun;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.jobs.plan.Explanation;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.avro.AvroSchemas;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** Checks a pipeline file and prints its plan. */
@Command(
    description =
        "Check a pipeline file and print its plan: schemas, keys, state, and what a restart would do.")
final class ExplainCommand implements Callable<Integer> {
  @ParentCommand Main main;
  @CommandLine.Spec CommandLine.Model.CommandSpec spec;

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline's YAML file.")
  String path;

  @Option(
      names = "--avro-schema",
      paramLabel = "TABLE",
      description = "Print the Avro schema in which a table is written instead.")
  @Nullable String avroTable;

  @Override
  public Integer call() throws Exception {
    Terminal terminal = main.terminal();
    Pipeline pipeline = PipelineFile.read(path, terminal.directory(), terminal.environment());
    Explanation explanation = Explanation.of(pipeline, terminal);
    PrintWriter out = spec.commandLine().getOut();
    if (avroTable == null) {
      explanation.print(out);
      List<String> restart = pipeline.ends() ? List.of() : LiveRun.explain(pipeline, terminal);
      if (!restart.isEmpty()) {
        out.println();
        restart.forEach(line -> out.println(Terminal.printable(line)));
      }
    } else {
      out.println(AvroSchemas.of(explanation.schema(avroTable)).toString(true));
    }
    return 0;
  }
}

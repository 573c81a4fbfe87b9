package dev.tenon.jobs.cli;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.serve.ViewServer;
import dev.tenon.schemas.UserException;
import java.net.URI;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** Runs the view server until it is told to stop. */
@Command(
    description = {
      "Show a live pipeline in the browser: ticking grids, tickets and an overview.",
      "It runs beside the job and talks only to Kafka. Viewers need the token in the address that it prints, which is new at each start unless TENON_TOKEN gives one."
    },
    sortOptions = false,
    footer = {"", "Example: tenon serve pipeline.yaml"})
final class ServeCommand implements Callable<Integer> {
  private static final ViewServer.Options USUAL = ViewServer.Options.ON_A_FREE_PORT;

  @ParentCommand Main main;

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline's YAML file.")
  String path;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port; 0 takes a free one. Default: 8470.")
  int port = 8470;

  @Option(
      names = "--listen",
      paramLabel = "ADDRESS",
      description = "Listen here, not on 127.0.0.1. Put TLS and a login in front.")
  String host = USUAL.host();

  @Option(
      names = "--public-url",
      paramLabel = "URL",
      description = "Where a proxy in front offers the page.")
  @Nullable URI publicUrl;

  @Option(
      names = "--max-viewers",
      paramLabel = "N",
      description = "Refuse more connections than this. Default: 100.")
  int mostViewers = USUAL.mostViewers();

  @Override
  public Integer call() throws InterruptedException {
    Terminal terminal = main.terminal();
    ViewServer.Provider provider =
        ViewServer.provider()
            .orElseThrow(
                () ->
                    new UserException("the job jar has no view server")
                        .hint("run bin/tenon serve from the distribution"));
    Pipeline pipeline = PipelineFile.read(path, terminal.directory(), terminal.environment());
    ViewServer.Options options =
        new ViewServer.Options(
            host, port, publicUrl, terminal.environment().get("TENON_TOKEN"), mostViewers);
    try (StopSignal stop = new StopSignal();
        ViewServer server = provider.start(pipeline, options, terminal)) {
      terminal.say("serving " + pipeline.name() + " at " + server.address() + "\nCtrl-C stops it");
      stop.await();
    }
    return 0;
  }
}

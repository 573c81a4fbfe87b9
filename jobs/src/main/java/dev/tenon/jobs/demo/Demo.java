package dev.tenon.jobs.demo;

import dev.tenon.jobs.broker.DevelopmentBroker;
import dev.tenon.jobs.live.LiveJob;
import dev.tenon.jobs.live.LiveRun;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.jobs.recovery.StartOptions;
import dev.tenon.jobs.run.RunOptions;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.serve.ViewServer;
import dev.tenon.jobs.watch.LiveGrid;
import dev.tenon.jobs.watch.Screen;
import dev.tenon.jobs.watch.TableGrid;
import dev.tenon.jobs.watch.TopicFollower;
import dev.tenon.jobs.watch.Watch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Runs a broker, a market, the example pipeline, a session and a view server in this process, and
 * leaves nothing.
 */
public final class Demo {
  private static final Duration PRINT_EVERY = Duration.ofSeconds(2);

  private final Terminal terminal;
  private final @Nullable Duration duration;
  private final BooleanSupplier stopped;

  /** Without a duration, it runs until it is told to stop. */
  public Demo(Terminal terminal, @Nullable Duration duration, BooleanSupplier stopped) {
    this.terminal = terminal;
    this.duration = duration;
    this.stopped = stopped;
  }

  public void run(Path example, RunOptions options) throws Exception {
    Path scratch = Files.createTempDirectory("tenon-demo");
    terminal.say("starting a Kafka broker");
    try (DevelopmentBroker broker = DevelopmentBroker.start(0, scratch)) {
      Pipeline pipeline =
          keepingStateIn(
              scratch.resolve("state"),
              PipelineFile.read(
                  example.toString(), terminal.directory(), Map.of("KAFKA", broker.address())));
      terminal.say("running " + example);
      try (MarketSimulator market = new MarketSimulator(pipeline);
          LiveJob job = LiveRun.start(pipeline, options, StartOptions.RESUME, terminal)) {
        try (ViewServer server = serve(pipeline)) {
          String page = server == null ? "" : "in a browser: " + server.address() + "\n";
          terminal.say(page);
          show(pipeline, market, job, page + "Kafka is on " + broker.address() + "; Ctrl-C ends");
        } finally {
          // The state is about to be deleted, so a savepoint would only keep the user waiting.
          job.cancel();
        }
      }
    } finally {
      FileUtils.deleteDirectoryQuietly(scratch.toFile());
    }
  }

  /** Null in the job jar, which has no server. */
  private @Nullable ViewServer serve(Pipeline pipeline) {
    return ViewServer.provider()
        .map(provider -> provider.start(pipeline, ViewServer.Options.ON_A_FREE_PORT, terminal))
        .orElse(null);
  }

  private void show(Pipeline pipeline, MarketSimulator market, LiveJob job, String note)
      throws Exception {
    try (TopicFollower orders =
            new Watch(pipeline, "order_prices", terminal).open(TopicFollower.Reach.WHOLE);
        TopicFollower trades =
            new Watch(pipeline, "priced", terminal).open(TopicFollower.Reach.WHOLE);
        Ticket ticket = new Ticket(pipeline);
        Screen screen = new Screen(terminal)) {
      TableGrid view =
          new TableGrid("order_prices: orders joined to their ticking prices", orders.schema());
      TableGrid priced =
          new TableGrid("priced: trades joined to the quote as of their time", trades.schema());
      List<LiveGrid> grids = List.of(view.grid(), ticket.grid(), priced.grid());
      Instant end = Instant.MAX;
      Instant nextDrawing = Instant.MIN;
      while (!stopped.getAsBoolean() && !job.result().isDone() && Instant.now().isBefore(end)) {
        market.step();
        orders.pollFor(Screen.FRAME.dividedBy(2), view);
        trades.pollFor(Screen.FRAME.dividedBy(2), priced);
        ticket.throwFailure();
        if (!view.grid().isEmpty() && Instant.now().isAfter(nextDrawing)) {
          end = duration != null && end.equals(Instant.MAX) ? Instant.now().plus(duration) : end;
          nextDrawing = terminal.outIsTerminal() ? Instant.MIN : Instant.now().plus(PRINT_EVERY);
          screen.draw(grids, note);
        }
      }
      if (job.result().isDone()) {
        job.result().get();
      }
    }
  }

  private static Pipeline keepingStateIn(Path state, Pipeline pipeline) {
    LiveSettings live = pipeline.live();
    return new Pipeline(
        pipeline.name(),
        pipeline.tables(),
        pipeline.outputs(),
        pipeline.sessions(),
        new LiveSettings(
            live.kafka(),
            live.schemaRegistry(),
            state.toString(),
            live.checkpointEvery(),
            live.delivery(),
            live.silence(),
            live.maxAhead()),
        pipeline.flink());
  }
}

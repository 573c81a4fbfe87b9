package dev.tenon.jobs.cli;

import dev.tenon.jobs.demo.Demo;
import dev.tenon.schemas.spec.Durations;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** Shows the example pipeline at work. */
@Command(
    description =
        "Start a local broker, feed it a made-up market, and show the example pipeline ticking.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class DemoCommand implements Callable<Integer> {
  @ParentCommand Main main;
  @Mixin RunFlags run;

  @Option(
      names = "--duration",
      paramLabel = "20s",
      order = 1,
      description = "End this long after the first rows are shown. Default: at Ctrl-C.")
  @Nullable String duration;

  @Override
  public Integer call() throws Exception {
    Duration shown = duration == null ? null : Durations.parse(duration);
    Path home = main.terminal().directory().resolve(System.getProperty("tenon.home", ""));
    try (StopSignal stop = new StopSignal()) {
      new Demo(main.terminal(), shown, stop::isAsked)
          .run(home.resolve("examples/trading/pipeline.yaml"), run.options());
    }
    return 0;
  }
}

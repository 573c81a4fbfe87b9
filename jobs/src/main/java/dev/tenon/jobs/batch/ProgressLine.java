package dev.tenon.jobs.batch;

import dev.tenon.jobs.connector.PlannedInput;
import dev.tenon.jobs.run.Terminal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.core.execution.JobClient;

/** One line on a terminal that says how far a long run has come. */
final class ProgressLine implements AutoCloseable {
  private static final String CLEAR_LINE = "\r\033[K";
  private static final int BAR = 24;

  private final List<PlannedInput> inputs;
  private final Terminal terminal;

  ProgressLine(List<PlannedInput> inputs, Terminal terminal) {
    this.inputs = inputs;
    this.terminal = terminal;
  }

  /** Tasks report their counts with their heartbeats. */
  static Configuration settings(Terminal terminal) {
    Configuration config = new Configuration();
    if (terminal.errIsTerminal()) {
      config.set(HeartbeatManagerOptions.HEARTBEAT_INTERVAL, Duration.ofMillis(500));
    }
    return config;
  }

  /** Redraws the line until the job has ended. */
  void follow(JobClient job, CompletableFuture<?> result) {
    long started = System.nanoTime();
    long expected = inputs.stream().mapToLong(input -> input.size().rows()).sum();
    long read = 0;
    while (terminal.errIsTerminal()
        && !result
            .handle((done, failed) -> true)
            .completeOnTimeout(false, 1, TimeUnit.SECONDS)
            .join()) {
      long before = read;
      read =
          job.getAccumulators()
              .thenApply(counts -> new TableCounts(counts).rowsIn(inputs))
              .exceptionally(ended -> before)
              .join();
      int filled = (int) Math.min(BAR, BAR * read / Math.max(1, expected));
      String doing = read > 0 && read == before ? "working on" : "read";
      terminal
          .err()
          .printf(
              Locale.ROOT,
              "%s[%s%s] %s %,d rows, %d s",
              CLEAR_LINE,
              "#".repeat(filled),
              "-".repeat(BAR - filled),
              doing,
              read,
              TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - started));
    }
  }

  @Override
  public void close() {
    if (terminal.errIsTerminal()) {
      terminal.err().print(CLEAR_LINE);
    }
  }
}

package dev.tenon.jobs.live;

import dev.tenon.jobs.kafka.options.KafkaSyntax;
import dev.tenon.jobs.kafka.source.TopicInput;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.spec.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobStatus;

/** Tells the user what a live job has read and written: in place on a terminal, and at its end. */
final class StatusLine {
  private static final String CLEAR_LINE = "\r\033[K";
  private static final int WIDTH = 79;

  private final Pipeline pipeline;
  private final Terminal terminal;
  private final long started = System.nanoTime();
  private long readBefore;
  private long drawnAt = started;

  StatusLine(Pipeline pipeline, Terminal terminal) {
    this.pipeline = pipeline;
    this.terminal = terminal;
  }

  /** Redraws the line every second until the job has ended. */
  void follow(LiveJob job) {
    CompletableFuture<Boolean> ended = job.result().handle((done, failure) -> true);
    while (terminal.errIsTerminal()
        && !ended.copy().completeOnTimeout(false, 1, TimeUnit.SECONDS).join()) {
      try {
        draw(job.client().getJobStatus().get(), job.client().getAccumulators().get());
      } catch (ExecutionException | IllegalStateException endingOrUnreachable) {
        terminal.err().print(CLEAR_LINE);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return;
      }
    }
    ended.join();
    if (terminal.errIsTerminal()) {
      terminal.err().print(CLEAR_LINE);
    }
  }

  private void draw(JobStatus status, Map<String, Object> counts) {
    long now = System.nanoTime();
    long read = sum(topics(), Tally.What.ROWS_IN, counts);
    double rate = Math.max(0, read - readBefore) * 1e9 / (now - drawnAt);
    readBefore = read;
    drawnAt = now;
    String line =
        String.format(
            Locale.ROOT,
            "%s %s: %sread %,d (%,.0f/s), wrote %,d, rejected %,d",
            Choices.spell(status),
            elapsed(),
            stalled(counts),
            read,
            rate,
            total(Tally.What.WRITTEN, counts),
            total(Tally.What.REJECTED, counts));
    // The cursor stays at the start, so that a warning writes over the line.
    terminal.err().print(CLEAR_LINE + line.substring(0, Math.min(line.length(), WIDTH)) + "\r");
  }

  /** Names the first stalled partition, ahead of what a narrow line may cut off. */
  static String stalled(Map<String, Object> counts) {
    List<String> names =
        counts.keySet().stream()
            .filter(
                name ->
                    name.startsWith(TopicInput.STALLED)
                        && counts.get(name) instanceof Integer set
                        && set > 0)
            .sorted()
            .toList();
    String more = names.size() > 1 ? " and %d more".formatted(names.size() - 1) : "";
    return names.isEmpty() ? "" : Terminal.printable(names.get(0)) + more + "; ";
  }

  /** Prints the closing summary of a job that stopped cleanly. */
  void summarise(Map<String, Object> counts) {
    terminal.say(
        "stopped %s after %s; the next run resumes from here"
            .formatted(pipeline.name(), elapsed()));
    for (String table : topics()) {
      long read = sum(List.of(table), Tally.What.ROWS_IN, counts);
      terminal.say("  read " + count(read, "row") + " of " + table);
    }
    for (String table : pipeline.outputs().stream().map(Output::table).distinct().toList()) {
      long written = sum(List.of(table), Tally.What.WRITTEN, counts);
      long unmatched = sum(List.of(table), Tally.What.UNMATCHED_LEFT, counts);
      String note = unmatched == 0 ? "" : ", with " + count(unmatched, "unmatched row");
      terminal.say("  wrote " + count(written, "record") + " of " + table + note);
    }
    long rejected = total(Tally.What.REJECTED, counts);
    if (rejected > 0) {
      terminal.say(
          "  rejected " + count(rejected, "record") + "; see topic " + pipeline.rejectsTopic());
    }
  }

  private static String count(long count, String thing) {
    return String.format(Locale.ROOT, "%,d %s%s", count, thing, count == 1 ? "" : "s");
  }

  private List<String> topics() {
    return pipeline.tables().values().stream()
        .filter(
            table ->
                table.step() instanceof Source source
                    && source.connector().equals(KafkaSyntax.NAME))
        .map(TableDefinition::name)
        .toList();
  }

  private static long sum(List<String> tables, Tally.What what, Map<String, Object> counts) {
    return tables.stream()
        .mapToLong(table -> counts.get(what.of(table)) instanceof Long count ? count : 0)
        .sum();
  }

  /** Over all tables, also those of sessions. */
  private static long total(Tally.What what, Map<String, Object> counts) {
    return counts.entrySet().stream()
        .filter(count -> count.getKey().endsWith("." + Choices.spell(what)))
        .mapToLong(count -> (Long) count.getValue())
        .sum();
  }

  private String elapsed() {
    return Durations.print(
        Duration.ofSeconds(TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - started)));
  }
}

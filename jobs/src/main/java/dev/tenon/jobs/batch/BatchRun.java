package dev.tenon.jobs.batch;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.plan.BatchOutputs;
import dev.tenon.jobs.plan.BatchPlanner;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.RunOptions;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.sql.query.QueryFailures;
import dev.tenon.operators.batch.BatchSettings;
import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.operators.plan.PlanNode;
import dev.tenon.operators.plan.Step;
import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.BatchShuffleMode;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Runs a pipeline that ends, and publishes its outputs only if all of it succeeded. */
public final class BatchRun {

  private BatchRun() {}

  /**
   * @param resetOutputs whether an output topic that holds records may be emptied
   * @param reportPath where to write the report, relative to the working directory; null for none
   */
  public static void run(
      Pipeline pipeline,
      RunOptions options,
      boolean resetOutputs,
      @Nullable String reportPath,
      Terminal terminal)
      throws Exception {
    long started = System.nanoTime();
    ReportFile reportFile =
        reportPath == null ? null : new ReportFile(reportPath, terminal.directory());
    Configuration defaults = BatchSettings.defaults();
    defaults.addAll(ProgressLine.settings(terminal));
    if (options.cluster() == null && !Cluster.isSubmitted() && isOneJoin(pipeline)) {
      defaults.set(ExecutionOptions.BATCH_SHUFFLE_MODE, BatchShuffleMode.ALL_EXCHANGES_PIPELINED);
    }
    Supplier<StreamExecutionEnvironment> environment =
        () -> Cluster.environment(options, pipeline.flink(), defaults);
    boolean chosen =
        options.parallelism() != null
            || Stream.of(options.flink(), pipeline.flink())
                .anyMatch(flink -> flink.containsKey(CoreOptions.DEFAULT_PARALLELISM.key()));
    StreamExecutionEnvironment env = environment.get();
    try (BatchOutputs outputs = new BatchOutputs(pipeline, resetOutputs, terminal);
        BatchPlanner planner =
            new BatchPlanner(pipeline, env, terminal, BatchOutputs.tables(pipeline, terminal))) {

      Set<WrongGuess.Guess> guesses = planner.sources().worthGuessing();
      TableCounts counts = null;
      while (counts == null) {
        if (!chosen && planner.sources().mostTasks() < env.getParallelism()) {
          env.setParallelism(planner.sources().mostTasks());
        }
        planner.startOver(env, guesses);
        try {
          outputs.attach(planner);
          counts =
              await(
                  pipeline,
                  env.executeAsync(pipeline.name()),
                  new ProgressLine(planner.inputs(), terminal));
        } catch (ExecutionException | UserException | WrongGuess e) {
          Optional<WrongGuess> wrong = find(e, WrongGuess.class);
          // A refusal may be the work of a wrong type or cut, so it must be confirmed without them.
          boolean inDoubt =
              wrong.isEmpty()
                  && planner.sources().guessesText()
                  && find(e, UserException.class).isPresent();
          if ((wrong.isEmpty() && !inDoubt)
              || !guesses.remove(wrong.map(WrongGuess::guess).orElse(WrongGuess.Guess.TEXT))) {
            throw e;
          }
          wrong.ifPresent(
              found ->
                  terminal.say("starting over with a slower plan, since " + found.getMessage()));
          outputs.startOver();
          env = environment.get();
        }
      }
      // An output may replace an input, so those are read again first.
      List<String> nearMisses = RunSummary.nearMisses(pipeline, counts, planner);
      boolean whole = outputs.commit();
      RunSummary summary =
          new RunSummary(
              pipeline,
              planner.inputs(),
              planner.notes(),
              counts,
              Duration.ofNanos(System.nanoTime() - started));
      if (reportFile != null) {
        reportFile.write(new RunReport(summary).content());
      }
      if (whole) {
        nearMisses.forEach(terminal::warn);
        summary.print(terminal);
      }
    }
  }

  private static <T extends Throwable> Optional<T> find(Throwable failure, Class<T> type) {
    return ExceptionUtils.findThrowableSerializedAware(
        failure, type, BatchRun.class.getClassLoader());
  }

  /**
   * Whether shuffled rows can skip the disk. All stages then run at once, which needs a slot for
   * each task, as the embedded cluster has, and divides the memory among them, so there must be
   * few.
   */
  private static boolean isOneJoin(Pipeline pipeline) {
    List<PlanNode> steps =
        pipeline.tables().values().stream()
            .map(TableDefinition::step)
            .filter(step -> !(step instanceof Source source && source.isScan()))
            .toList();
    return steps.size() == 1
        && steps.get(0) instanceof Step step
        && step.unmatched() != Step.Unmatched.NONE;
  }

  /** Waits for the job. Ctrl-C cancels it, since on a cluster it would outlive this process. */
  private static TableCounts await(Pipeline pipeline, JobClient job, ProgressLine progress)
      throws Exception {
    Thread cancel =
        new Thread(
            () ->
                job.cancel()
                    .exceptionally(gone -> null)
                    .completeOnTimeout(null, 5, TimeUnit.SECONDS)
                    .join());
    Runtime.getRuntime().addShutdownHook(cancel);
    try (progress) {
      CompletableFuture<JobExecutionResult> result = job.getJobExecutionResult();
      progress.follow(job, result);
      return new TableCounts(result.get().getAllAccumulatorResults());
    } catch (ExecutionException e) {
      throw QueryFailures.refusal(e, pipeline.tables().values()).orElseThrow(() -> e);
    } finally {
      try {
        Runtime.getRuntime().removeShutdownHook(cancel);
      } catch (IllegalStateException shuttingDown) {
        // The job ended because it was cancelled. That is no failure to report, so await the exit.
        Thread.currentThread().join();
      }
    }
  }
}

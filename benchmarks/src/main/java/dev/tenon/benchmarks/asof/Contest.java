package dev.tenon.benchmarks.asof;

import dev.tenon.benchmarks.harness.StreamSettings;
import dev.tenon.benchmarks.harness.Trial;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.RunOptions;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.RowData;

/**
 * What both contenders share: the settings, and the clock at the end of the job. The rate is taken
 * from the joined trades, so that rows which only pile up in state do not count.
 *
 * @param measured how long the rate is measured for, after every symbol has had a quote and then a
 *     warm-up of the same length
 */
record Contest(int symbols, String backend, Duration measured) implements Serializable {
  static final String RATE = "rows/s";

  /** The trades after the opening that go into the digest; the slowest contender gets this far. */
  static final int CHECKED = 20_000;

  private static final int ID = 2;

  private static final LongAdder JOINED = new LongAdder();
  private static final Sample SAMPLE = new Sample();
  private static final LongAdder DIGEST = new LongAdder();
  private static final LongAdder DIGESTED = new LongAdder();

  static Contest of(String[] arguments) {
    return new Contest(
        Integer.parseInt(arguments[0]),
        arguments[1],
        Duration.ofMillis(Long.parseLong(arguments[2])));
  }

  /** What both engines run with, over their own defaults. */
  StreamExecutionEnvironment environment(Configuration defaults) {
    Map<String, String> shared = StreamSettings.of(backend);
    shared.put("taskmanager.network.memory.buffer-debloat.enabled", "true");
    return Cluster.environment(RunOptions.DEFAULT, shared, defaults);
  }

  /** Counts a row of an as-of join, and keeps it if it is in the sample. */
  boolean count(RowData row) {
    SAMPLE.see(row.getLong(ID), bidOf(row));
    return countPair(row);
  }

  /** A joined row starts with ts, ric and id, and ends with bid and ask. */
  private static double bidOf(RowData row) {
    return row.isNullAt(row.getArity() - 2) ? Sample.NO_BID : row.getDouble(row.getArity() - 2);
  }

  /** Counts a row of a join that gives one for each trade, on average. */
  boolean countPair(RowData row) {
    JOINED.increment();
    long id = row.getLong(ID) - Ticks.openingTrades(symbols);
    if (id >= 0 && id < CHECKED) {
      DIGEST.add((id + 1) * (long) (bidOf(row) * 4));
      DIGESTED.increment();
    }
    return false;
  }

  /** Runs an as-of join, checks its sample, and ends the process. */
  <T> void run(DataStream<T> counted) throws Exception {
    measure(counted, CHECKED);
    SAMPLE.check(symbols);
    System.exit(0);
  }

  /** Runs a job, and reports its rate and the digest of a number of rows. */
  <T> void measure(DataStream<T> counted, long digested) throws Exception {
    counted.sinkTo(new DiscardingSink<>());
    JobClient job = counted.getExecutionEnvironment().executeAsync();
    CompletableFuture<?> ended = job.getJobExecutionResult();
    while (JOINED.sum() < Ticks.openingTrades(symbols)) {
      pause(Duration.ofMillis(20), ended);
    }
    pause(measured, ended);
    long checkpoints = Tape.CHECKPOINTS.get();
    long before = JOINED.sum();
    long started = System.nanoTime();
    pause(measured, ended);
    Trial.report(
        RATE, (JOINED.sum() - before) * Ticks.ROWS_PER_TRADE * 1e9 / (System.nanoTime() - started));
    Trial.report("checkpoints", Tape.CHECKPOINTS.get() - checkpoints);
    while (DIGESTED.sum() < digested) {
      pause(Duration.ofMillis(20), ended);
    }
    Trial.report(Trial.RESULT, DIGEST.sum());
    job.cancel().get();
    ended.handle((result, cancelled) -> result).get();
  }

  private static void pause(Duration duration, CompletableFuture<?> job) throws Exception {
    Thread.sleep(duration.toMillis());
    if (job.isDone()) {
      throw new IllegalStateException("the job ended: " + job.get());
    }
  }
}

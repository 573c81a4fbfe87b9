package dev.tenon.benchmarks.views;

import dev.tenon.benchmarks.harness.StreamSettings;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.RunOptions;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.RunnableWithException;

/**
 * A contender's command line: orders, prices, its {@link Market.Work}, state backend, conflation in
 * ms, and how many stretches to time.
 */
record Setup(Market market, String backend, Duration conflation, int stretches) {
  /** For the large workload, RocksDB's caches and write buffers get less than an order's size. */
  private static final long CACHE_BYTES_PER_ORDER = 50;

  private static final long LEAST_CACHE_BYTES = 64 << 20;

  static Setup of(String[] arguments) {
    return new Setup(
        Market.open(arguments),
        arguments[3],
        Duration.ofMillis(Long.parseLong(arguments[4])),
        Integer.parseInt(arguments[5]));
  }

  /** What both engines run with, over their own defaults. */
  StreamExecutionEnvironment environment(Configuration defaults) {
    Map<String, String> shared = StreamSettings.of(backend);
    if (market.work == Market.Work.BOTH) {
      long bytes = Math.max(LEAST_CACHE_BYTES, CACHE_BYTES_PER_ORDER * market.quantities.length);
      shared.put("taskmanager.memory.managed.size", bytes + "b");
      shared.put("state.backend.rocksdb.memory.partitioned-index-filters", "true");
    }
    return Cluster.environment(RunOptions.DEFAULT, shared, defaults);
  }

  /** Reports the rate of input rows. */
  void measureRate() throws Exception {
    market.measure(stretches);
    if (conflation.isZero() && market.work != Market.Work.GROUPS) {
      market.checkThatNoTickWasSkipped();
    }
  }

  /** Runs a measurement beside the job, and ends the process with the job. */
  void measure(JobClient job, RunnableWithException measurement) throws Exception {
    CompletableFuture<?> ended =
        job.getJobExecutionResult()
            .whenComplete(
                (result, failure) -> {
                  if (failure != null) {
                    System.err.println(ExceptionUtils.stringifyException(failure));
                    Runtime.getRuntime().halt(1);
                  }
                });
    measurement.run();
    market.close();
    ended.get();
    System.exit(0);
  }
}

package dev.tenon.jobs.cli;

import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.MetricsEndpoint;
import dev.tenon.jobs.run.RunOptions;
import dev.tenon.schemas.UserException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of every command that runs a job. */
final class RunFlags {
  @Option(
      names = {"-p", "--parallelism"},
      paramLabel = "N",
      order = 900,
      description = "How many subtasks share the work. Default: one for each core.")
  @Nullable Integer parallelism;

  @Option(names = "-D", paramLabel = "OPTION=VALUE", order = 901, description = "A Flink option.")
  Map<String, String> flink = new LinkedHashMap<>();

  @Option(
      names = "--cluster",
      paramLabel = "HOST:PORT",
      order = 902,
      description = "The REST endpoint of a Flink cluster. Default: an embedded one.")
  @Nullable String cluster;

  @Option(
      names = "--web-ui",
      paramLabel = "PORT",
      order = 903,
      description = "Serve the embedded cluster's web UI on this loopback port.")
  @Nullable Integer webPort;

  @Option(
      names = "--metrics",
      paramLabel = "[HOST:]PORT",
      order = 904,
      description =
          "Serve the embedded cluster's metrics to Prometheus, on loopback unless a host is named.")
  @Nullable String metrics;

  RunOptions options() {
    if (parallelism != null && (parallelism < 1 || parallelism > Short.MAX_VALUE)) {
      throw new UserException(
          "--parallelism must be from 1 to " + Short.MAX_VALUE + ", not " + parallelism);
    }
    Map<String, String> options = new LinkedHashMap<>(flink);
    if (metrics != null) {
      if (cluster != null || Cluster.isSubmitted()) {
        throw new UserException("--metrics is for the embedded cluster")
            .hint("any other has its own metric reporters");
      }
      options.putAll(MetricsEndpoint.options(metrics));
    }
    return new RunOptions(parallelism, options, cluster, webPort);
  }
}

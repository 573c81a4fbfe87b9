package dev.tenon.jobs.run;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What every command that runs a job can be told.
 *
 * @param parallelism null to go by the cluster, or by the cores of this machine
 * @param flink Flink options from the command line, which win over the pipeline's
 * @param cluster {@code host:port} of a cluster's REST endpoint, or null for an embedded cluster
 * @param webPort the port of the embedded cluster's web UI, or null for none
 */
public record RunOptions(
    @Nullable Integer parallelism,
    Map<String, String> flink,
    @Nullable String cluster,
    @Nullable Integer webPort) {
  public static final RunOptions DEFAULT = new RunOptions(null, Map.of(), null, null);

  /** Leaves out the Flink options, which may hold secrets. */
  @Override
  public String toString() {
    return cluster == null ? "embedded" : cluster;
  }
}

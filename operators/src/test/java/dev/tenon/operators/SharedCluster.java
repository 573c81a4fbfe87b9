package dev.tenon.operators;

import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.util.TestStreamEnvironment;

/** The one MiniCluster on which this module's tests run their jobs. */
public final class SharedCluster {
  private static MiniCluster cluster;

  private SharedCluster() {}

  public static StreamExecutionEnvironment environment(int parallelism, Configuration config) {
    config.set(PipelineOptions.GENERIC_TYPES, false);
    return new TestStreamEnvironment(get(), config, parallelism, List.of(), List.of());
  }

  public static synchronized MiniCluster get() {
    if (cluster == null) {
      Configuration config = new Configuration();
      config.set(RestOptions.BIND_PORT, "0");
      config.set(JobManagerOptions.BIND_HOST, "127.0.0.1");
      config.set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(512));
      cluster =
          new MiniCluster(
              new MiniClusterConfiguration.Builder()
                  .setConfiguration(config)
                  .setCommonBindAddress("127.0.0.1")
                  .setNumSlotsPerTaskManager(8)
                  .build());
      try {
        cluster.start();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
    return cluster;
  }
}

package dev.tenon.jobs;

import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.test.util.MiniClusterPipelineExecutorServiceLoader;

/** The one MiniCluster on which this module's tests run their jobs. */
public final class SharedCluster extends StreamExecutionEnvironment {
  private static final MiniCluster CLUSTER = start();

  private SharedCluster(Configuration config) {
    super(
        new MiniClusterPipelineExecutorServiceLoader(CLUSTER),
        MiniClusterPipelineExecutorServiceLoader.updateConfigurationForMiniCluster(
            config, List.of(), List.of()),
        null);
    if (!config.contains(CoreOptions.DEFAULT_PARALLELISM)) {
      setParallelism(2);
    }
  }

  /** From now on, every job that this process plans goes to the shared cluster. */
  public static MiniCluster use() {
    initializeContextEnvironment(SharedCluster::new);
    return CLUSTER;
  }

  private static MiniCluster start() {
    Map<String, String> options =
        Map.of(
            "rest.bind-port",
            "0",
            "jobmanager.bind-host",
            "127.0.0.1",
            "taskmanager.memory.managed.size",
            "1g",
            "taskmanager.memory.network.min",
            "256m",
            "taskmanager.memory.network.max",
            "256m");
    MiniClusterConfiguration.Builder setup =
        new MiniClusterConfiguration.Builder().setConfiguration(Configuration.fromMap(options));
    MiniCluster cluster =
        new MiniCluster(
            setup.setCommonBindAddress("127.0.0.1").setNumSlotsPerTaskManager(12).build());
    try {
      cluster.start();
      return cluster;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}

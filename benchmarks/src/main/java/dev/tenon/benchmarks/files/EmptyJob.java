package dev.tenon.benchmarks.files;

import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.RunOptions;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The least that a Flink program costs from start to exit. */
public final class EmptyJob {
  private EmptyJob() {}

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env =
        Cluster.environment(RunOptions.DEFAULT, Map.of(), new Configuration());
    env.fromSequence(1, 1)
        .sinkTo(new org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink<>());
    env.execute();
    System.exit(0);
  }
}

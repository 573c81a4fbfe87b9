package dev.tenon.benchmarks.harness;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The Flink options that Tenon and Flink SQL both run with in every streaming workload. */
public final class StreamSettings {
  public static final int PARALLELISM = 2;

  private StreamSettings() {}

  /** A new map, to which a workload may add. */
  public static Map<String, String> of(String backend) {
    Map<String, String> options = new HashMap<>();
    options.put("parallelism.default", String.valueOf(PARALLELISM));
    options.put("state.backend.type", backend);
    options.put("state.backend.rocksdb.use-bloom-filter", "true");
    options.put(
        "state.backend.rocksdb.compression.per.level",
        "NO_COMPRESSION;NO_COMPRESSION;LZ4_COMPRESSION");
    options.put("restart-strategy.type", "none");
    options.put("execution.checkpointing.interval", "1s");
    options.put("execution.checkpointing.incremental", "true");
    options.put(
        "execution.checkpointing.externalized-checkpoint-retention", "NO_EXTERNALIZED_CHECKPOINTS");
    options.put(
        "execution.checkpointing.dir", Path.of("checkpoints").toAbsolutePath().toUri().toString());
    return options;
  }
}

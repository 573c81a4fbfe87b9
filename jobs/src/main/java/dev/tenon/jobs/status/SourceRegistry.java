package dev.tenon.jobs.status;

import dev.tenon.jobs.kafka.SharedResources;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;

/** Where a job's source subtasks in this process can be asked about their partitions. */
public final class SourceRegistry {
  private static final SharedResources<SourceRegistry> SHARED = new SharedResources<>(unused -> {});

  private record Subtask(String table, int index) {}

  private final Map<Subtask, Supplier<List<PipelineStatus.Partition>>> subtasks =
      new ConcurrentHashMap<>();

  private SourceRegistry() {}

  public static SharedResources.Lease<SourceRegistry> lease(JobID job) {
    return SHARED.lease(job, SourceRegistry::new);
  }

  /** The supplier is called on another thread, also after the subtask has ended. */
  public void register(
      String table, int subtask, Supplier<List<PipelineStatus.Partition>> partitions) {
    subtasks.put(new Subtask(table, subtask), partitions);
  }

  void forEach(BiConsumer<String, PipelineStatus.Partition> visitor) {
    subtasks.forEach(
        (subtask, partitions) ->
            partitions.get().forEach(partition -> visitor.accept(subtask.table, partition)));
  }
}

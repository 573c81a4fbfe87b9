package dev.tenon.jobs.live;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenon.jobs.pipeline.LiveSettings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a job is and since when. Every checkpoint and savepoint holds it as JSON, so a restart
 * compares the pipeline with the very state that it restores.
 *
 * @param generation rises at every start
 * @param parts by name
 * @param targets by topic
 */
record Lineage(
    int layout,
    int generation,
    Setting setting,
    Map<String, Part> parts,
    Map<String, Target> targets) {
  static final int LAYOUT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * Where and how the job runs.
   *
   * @param embedded whether it ends with the process that holds the state directory's lock
   * @param origin the savepoint that it was told to start from, if any
   */
  record Setting(
      String pipeline,
      String kafkaCluster,
      int maxParallelism,
      String backend,
      LiveSettings.Delivery delivery,
      boolean embedded,
      @Nullable String origin) {}

  /**
   * See {@link Outline.Part} and {@link LiveStep}.
   *
   * @param topicId of the topic that it reads, once that exists
   * @param firsts the offsets at which it began to read that
   */
  record Part(
      Map<String, String> definition,
      int born,
      int resend,
      @Nullable String topicId,
      List<Long> firsts) {}

  /** See {@link Outline.Target} and {@link TopicOutput}. */
  record Target(Map<String, String> definition, int born, String topicId, int partitions) {}

  static Lineage parse(String json) throws IOException {
    int layout = JSON.readTree(json).path("layout").asInt();
    if (layout != LAYOUT) {
      throw new IOException(
          "it has layout %d, and this release reads layout %d".formatted(layout, LAYOUT));
    }
    return JSON.readValue(json, Lineage.class);
  }

  String toJson() throws IOException {
    return JSON.writeValueAsString(this);
  }
}

package dev.tenon.jobs.recovery;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenon.jobs.connector.JobOutline;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.operators.live.LiveStep;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a job is and since when. Every checkpoint and savepoint holds it as JSON, so a restart
 * compares the pipeline with the very state that it restores.
 *
 * @param generation rises at every start
 * @param parts by name
 * @param targets by topic
 */
public record Lineage(
    int layout,
    int generation,
    Setting setting,
    Map<String, Part> parts,
    Map<String, Target> targets) {
  public static final int LAYOUT = 2;
  static final ObjectMapper JSON = new ObjectMapper();

  /** Aspects that layout 1 did not store, so that their absence there is no change. */
  private static final Set<String> SINCE_LAYOUT_2 =
      Set.of(
          "backfill", "records", "spelling", "schema", "key schema", "schema id", "key schema id");

  /**
   * Where and how the job runs.
   *
   * @param embedded whether it ends with the process that started it
   * @param origin the savepoint that it was told to start from, if any
   */
  public record Setting(
      String pipeline,
      String kafkaCluster,
      int maxParallelism,
      String backend,
      LiveSettings.Delivery delivery,
      boolean embedded,
      @Nullable String origin) {}

  /**
   * See {@link JobOutline.Part} and {@link LiveStep}.
   *
   * @param edited the generation in which its expressions were last edited in place, or 0
   * @param topicId of the topic that it reads, once that exists
   * @param firsts the offsets at which it began to read that
   */
  public record Part(
      Map<String, String> definition,
      int born,
      int resend,
      int rebuilt,
      int replayed,
      int edited,
      @Nullable String topicId,
      List<Long> firsts) {
    public LiveStep step(String name) {
      return new LiveStep(name, born, resend, rebuilt, replayed);
    }

    public Part reading(@Nullable String id, List<Long> offsets) {
      return new Part(definition, born, resend, rebuilt, replayed, edited, id, offsets);
    }
  }

  /** An output: what the bytes of its records depend on, and the generation of its writer. */
  public record Target(Map<String, String> definition, int born, String topicId, int partitions) {}

  /** One aspect in which a definition differs from the stored one. */
  public record Difference(String aspect, @Nullable String old, @Nullable String now) {
    public String describe(String owner) {
      return "the %s of %s changed from %s to %s"
          .formatted(aspect, owner, Objects.toString(old, "none"), Objects.toString(now, "none"));
    }
  }

  static Lineage parse(String json) throws IOException {
    int layout = JSON.readTree(json).path("layout").asInt();
    if (layout < 1 || layout > LAYOUT) {
      throw new IOException(
          "it has layout %d, and this release reads layouts up to %d".formatted(layout, LAYOUT));
    }
    Lineage lineage = JSON.readValue(json, Lineage.class);
    if (layout == 1) {
      lineage.targets.values().forEach(lineage::addKey);
    }
    return lineage;
  }

  /** In layout 1 only an output's table has the key. */
  private void addKey(Target target) {
    Part table = parts.get(target.definition.getOrDefault("table", ""));
    if (table != null && table.definition.containsKey("key")) {
      target.definition.put("key", table.definition.get("key"));
    }
  }

  /** How a definition differs from one that this lineage holds. */
  public List<Difference> differences(Map<String, String> old, Map<String, String> now) {
    return Stream.concat(now.keySet().stream(), old.keySet().stream())
        .distinct()
        .filter(aspect -> layout > 1 || !SINCE_LAYOUT_2.contains(aspect))
        .filter(aspect -> !Objects.equals(old.get(aspect), now.get(aspect)))
        .map(aspect -> new Difference(aspect, old.get(aspect), now.get(aspect)))
        .toList();
  }

  String toJson() throws IOException {
    return JSON.writeValueAsString(this);
  }
}

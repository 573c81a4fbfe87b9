package dev.tenon.jobs.plan;

import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.source.TopicExtent;
import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.plan.Recall;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a live job, as far as they decide whether stored state fits it.
 *
 * @param parts each after its inputs
 */
public record JobOutline(List<Part> parts, List<Target> targets, List<String> warnings) {
  /** The aspect of a staged table that stands for its rows. */
  public static final String DIGEST = "content's digest";

  /**
   * A table, or a step that the planner adds.
   *
   * @param definition what its state and rows depend on, by what a user calls it
   * @param source the topic that it reads, if it reads one
   * @param staged the rows that it reads, if they are staged
   */
  public record Part(
      String name,
      String place,
      List<String> inputs,
      Map<String, String> definition,
      boolean changing,
      Recall recall,
      @Nullable Source source,
      @Nullable StagedTable staged) {}

  /**
   * A topic that is read; see {@link TopicExtent#of}.
   *
   * @param expires whether its records cease to matter with age, so that those left will do
   */
  public record Source(
      String topic, @Nullable String start, @Nullable ZoneId zone, boolean expires) {}

  /**
   * A topic that is written.
   *
   * @param inputs the part whose rows it gets, if there is one
   */
  public record Target(
      String topic,
      String place,
      TopicOutput.Kind kind,
      List<String> inputs,
      Map<String, String> aspects,
      @Nullable RecordEncoder encoder) {
    /** What the bytes of its records depend on. A registry's ids join it once they are known. */
    public Map<String, String> definition() {
      Map<String, String> all = new LinkedHashMap<>(new TreeMap<>(aspects));
      if (encoder != null) {
        all.putAll(encoder.identity());
      }
      return all;
    }
  }

  /** Whether users know a part by this name. */
  public static boolean isShown(String part) {
    return !part.endsWith(LiveOutputs.CURRENT) && !part.equals(LiveOutputs.COMMANDS);
  }
}

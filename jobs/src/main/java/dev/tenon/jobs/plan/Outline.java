package dev.tenon.jobs.plan;

import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.source.TopicExtent;
import dev.tenon.operators.plan.Recall;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a live job, as far as they decide whether stored state fits it.
 *
 * @param parts each after its inputs
 * @param encoders of the outputs, whose schemas a registry may yet refuse
 */
public record Outline(List<Part> parts, List<Target> targets, List<RecordEncoder> encoders) {

  /**
   * A table, or a step that the planner adds.
   *
   * @param definition what must stay the same for its state to stay right, by what a user calls it
   * @param source the topic that it reads, if it reads one
   */
  public record Part(
      String name,
      String place,
      List<String> inputs,
      Map<String, String> definition,
      Recall recall,
      @Nullable Source source) {}

  /** A topic that is read; see {@link TopicExtent#of}. */
  public record Source(String topic, @Nullable String start, @Nullable ZoneId zone) {}

  /**
   * A topic that is written.
   *
   * @param inputs the parts whose rows it gets
   */
  public record Target(
      String topic,
      String place,
      TopicOutput.Kind kind,
      List<String> inputs,
      Map<String, String> definition) {}
}

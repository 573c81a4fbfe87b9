package dev.tenon.jobs.plan;

import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.source.TopicExtent;
import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.live.LiveStep;
import java.util.Map;
import java.util.Optional;

/**
 * What the stored state and the brokers say about the parts of an {@link JobOutline}.
 *
 * @param steps by the name of a part
 * @param edited likewise, the generation in which its expressions were last edited, or 0
 * @param definitions likewise, as the state that is restored has them
 * @param extents by the name of a part that reads a topic
 * @param outputs by topic
 * @param staged the tables that end, by name
 */
public record RestoreBindings(
    Map<String, LiveStep> steps,
    Map<String, Integer> edited,
    Map<String, Map<String, String>> definitions,
    Map<String, TopicExtent> extents,
    Map<String, TopicOutput> outputs,
    Map<String, StagedTable> staged) {
  /** For a plan that is only looked at: its topics are empty, and nothing is written. */
  static RestoreBindings unbound(
      Map<String, StagedTable> staged, Map<String, Map<String, String>> definitions) {
    return new RestoreBindings(Map.of(), Map.of(), definitions, Map.of(), Map.of(), staged);
  }

  LiveStep step(String part) {
    return steps.getOrDefault(part, LiveStep.named(part));
  }

  /** Expressions that were edited meet their table's history for the first time. */
  LiveStep expressions(String part) {
    LiveStep step = step(part);
    return step.bornIn(Math.max(step.born(), edited.getOrDefault(part, 0)));
  }

  /** A part's definition in the state that is restored; empty if it is not there. */
  Map<String, String> stored(String part) {
    return definitions.getOrDefault(part, Map.of());
  }

  TopicExtent extent(String part) {
    return extents.getOrDefault(part, TopicExtent.MISSING);
  }

  Optional<TopicOutput> output(String topic) {
    return Optional.ofNullable(outputs.get(topic));
  }
}

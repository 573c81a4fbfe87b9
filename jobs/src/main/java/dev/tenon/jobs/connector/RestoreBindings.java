package dev.tenon.jobs.connector;

import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.live.LiveStep;
import java.util.Map;

/**
 * What the stored state says about the parts of a {@link JobOutline}.
 *
 * @param steps by the name of a part
 * @param edited likewise, the generation in which its expressions were last edited, or 0
 * @param definitions likewise, as the state that is restored has them
 * @param staged the tables that end or are polled, by name
 */
public record RestoreBindings(
    Map<String, LiveStep> steps,
    Map<String, Integer> edited,
    Map<String, Map<String, String>> definitions,
    Map<String, StagedTable> staged) {
  /** For a plan that is only looked at. */
  public static RestoreBindings unbound(
      Map<String, StagedTable> staged, Map<String, Map<String, String>> definitions) {
    return new RestoreBindings(Map.of(), Map.of(), definitions, staged);
  }

  LiveStep step(String part) {
    return steps.getOrDefault(part, LiveStep.named(part));
  }

  /** Expressions that were edited meet their table's history for the first time. */
  public LiveStep expressions(String part) {
    LiveStep step = step(part);
    return step.bornIn(Math.max(step.born(), edited.getOrDefault(part, 0)));
  }

  /** A part's definition in the state that is restored; empty if it is not there. */
  public Map<String, String> stored(String part) {
    return definitions.getOrDefault(part, Map.of());
  }
}

package dev.tenon.operators.plan;

import dev.tenon.operators.live.LiveResult;
import java.util.Map;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;

/**
 * A step's result over live tables.
 *
 * @param description one line for a plan: what the step does, and what bounds its state
 * @param replacements operators that take the place of Flink SQL's, by transformation id
 * @param aspects what its stored state depends on that is known only once it is planned
 */
public record LiveForm(
    LiveResult result,
    Recall recall,
    String description,
    Map<Integer, StreamOperatorFactory<?>> replacements,
    Map<String, String> aspects) {
  public LiveForm(LiveResult result, Recall recall, String description) {
    this(result, recall, description, Map.of(), Map.of());
  }
}

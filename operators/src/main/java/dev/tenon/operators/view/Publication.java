package dev.tenon.operators.view;

import dev.tenon.operators.live.LiveStep;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;

/**
 * Remembers across restarts the newest generation whose consumers have a step's rows. All subtasks
 * agree on it at a checkpoint, because each learns of the end of the load before the same barrier.
 */
final class Publication {
  private static final int NEVER = 0;

  private final LiveStep step;
  private final ListState<Integer> state;
  private int generation;

  Publication(LiveStep step, StateInitializationContext context) throws Exception {
    this.step = step;
    this.state =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("published", IntSerializer.INSTANCE));
    this.generation =
        StreamSupport.stream(state.get().spliterator(), false).min(Integer::compare).orElse(NEVER);
  }

  /** Whether the first load is over, so that changes go out as they come. */
  boolean isLive() {
    return generation != NEVER;
  }

  /** Whether consumers were added that lack the rows sent so far. */
  boolean owesHistory() {
    return isLive() && generation < step.resend();
  }

  /** Notes that every consumer has the current rows. */
  void complete() {
    generation = Math.max(generation, step.resend());
  }

  void snapshot() throws Exception {
    state.update(List.of(generation));
  }
}

package dev.tenon.operators.live;

import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;

/**
 * Remembers across restarts the generation as of which a step's rows go out as they come, after a
 * load or a replay. All subtasks agree on it at a checkpoint, because each learns of the end of the
 * load before the same barrier.
 */
public final class PublishedGeneration {
  public static final int NEVER = 0;

  private final ListState<Integer> state;
  private int generation;

  public PublishedGeneration(StateInitializationContext context) throws Exception {
    this.state = context.getOperatorStateStore().getUnionListState(descriptor());
    this.generation =
        StreamSupport.stream(state.get().spliterator(), false).min(Integer::compare).orElse(NEVER);
  }

  public static ListStateDescriptor<Integer> descriptor() {
    return new ListStateDescriptor<>("published", IntSerializer.INSTANCE);
  }

  /** Whether the stored state of a step's subtasks says that it holds its rows back. */
  public static boolean isLoading(List<Integer> stored) {
    return stored.contains(NEVER);
  }

  public int generation() {
    return generation;
  }

  public boolean isLive() {
    return generation != NEVER;
  }

  public void set(int newGeneration) {
    generation = newGeneration;
  }

  public void snapshot() throws Exception {
    state.update(List.of(generation));
  }
}

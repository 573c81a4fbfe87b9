package dev.tenon.operators.view;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.apache.flink.streaming.util.AbstractStreamOperatorTestHarness;

/** One operator's subtasks in test harnesses, which can be restored at another parallelism. */
public final class Stage<H extends AbstractStreamOperatorTestHarness<?>> {
  public static final int KEY_GROUPS = 8;

  /** Makes the harness of one subtask. */
  public interface Factory<H> {
    H create(int parallelism, int index) throws Exception;
  }

  private final Factory<H> factory;
  private final List<H> tasks = new ArrayList<>();
  private OperatorSubtaskState stored;

  public Stage(Factory<H> factory) {
    this.factory = factory;
  }

  public List<H> tasks() {
    return tasks;
  }

  public int indexOf(Object key) {
    return KeyGroupRangeAssignment.assignKeyToParallelOperator(key, KEY_GROUPS, tasks.size());
  }

  /** Starts anew from the last snapshot, if there is one. */
  public void start(int parallelism) throws Exception {
    int before = tasks.size();
    close();
    for (int index = 0; index < parallelism; index++) {
      H task = factory.create(parallelism, index);
      if (stored != null) {
        task.initializeState(
            AbstractStreamOperatorTestHarness.repartitionOperatorState(
                stored, KEY_GROUPS, before, parallelism, index));
      }
      task.open();
      tasks.add(task);
    }
  }

  public void snapshot(long id) throws Exception {
    OperatorSubtaskState[] parts = new OperatorSubtaskState[tasks.size()];
    for (int i = 0; i < parts.length; i++) {
      tasks.get(i).prepareSnapshotPreBarrier(id);
      parts[i] = tasks.get(i).snapshot(id, 0);
    }
    stored = AbstractStreamOperatorTestHarness.repackageState(parts);
  }

  /** Keyed state entries and timers. */
  public int stateSize() {
    int size = 0;
    for (H task : tasks) {
      if (task.getOperator().getKeyedStateBackend() instanceof HeapKeyedStateBackend<?> heap) {
        size += heap.numKeyValueStateEntries() + task.numEventTimeTimers();
      }
    }
    return size;
  }

  public void close() throws Exception {
    for (H task : tasks) {
      task.close();
    }
    tasks.clear();
  }
}

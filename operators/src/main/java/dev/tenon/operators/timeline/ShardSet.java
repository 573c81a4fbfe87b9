package dev.tenon.operators.timeline;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.Shard;
import dev.tenon.operators.timeline.store.Sharding;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.operators.KeyContext;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/**
 * The shards of one subtask. They live in memory and reach keyed state only at a checkpoint or past
 * a memory budget, so a row that comes and goes between two checkpoints never touches the state
 * backend.
 */
final class ShardSet implements Iterable<Shard>, AutoCloseable {
  /** Takes a shard's events as they come due. */
  interface Due {
    void take(Event event, Shard shard) throws Exception;
  }

  private final KeyContext keys;
  private final HeapBudget.Share share;
  private final @Nullable Shard[] byNumber = new Shard[Sharding.SHARDS];
  private final List<Shard> shards = new ArrayList<>();

  /** Only this one changes, until another is entered. */
  private @Nullable Shard entered;

  private long othersMemory;
  private long allowance;

  ShardSet(KeyContext keys, long mostBytes) {
    this.keys = keys;
    this.share = HeapBudget.forQueue(mostBytes);
  }

  /** Opens each of the subtask's shards, from its Flink key, which is then the current one. */
  void open(TaskInfo task, FunctionWithException<Integer, Shard, Exception> opener)
      throws Exception {
    for (int number = 0; number < Sharding.SHARDS; number++) {
      int key = Sharding.flinkKey(number);
      int owner =
          KeyGroupRangeAssignment.assignKeyToParallelOperator(
              key, task.getMaxNumberOfParallelSubtasks(), task.getNumberOfParallelSubtasks());
      if (owner == task.getIndexOfThisSubtask()) {
        keys.setCurrentKey(key);
        Shard shard = opener.apply(key);
        byNumber[number] = shard;
        shards.add(shard);
        entered = null;
        enter(shard);
        keepWithinBudget(shard);
      }
    }
  }

  Shard get(int number) {
    return requireNonNull(byNumber[number]);
  }

  @Override
  public Iterator<Shard> iterator() {
    return shards.iterator();
  }

  void enter(Shard shard) {
    keys.setCurrentKey(shard.flinkKey);
    othersMemory = (entered == null ? memory() : othersMemory + entered.memory()) - shard.memory();
    entered = shard;
    allowance = share.bytes() - othersMemory;
  }

  /** Past the budget, evicts the largest shards until a quarter of it is free. */
  void keepWithinBudget(Shard current) throws Exception {
    if (current.memory() > allowance) {
      while (memory() > share.bytes() / 4 * 3) {
        Shard largest = Collections.max(shards, Comparator.comparingLong(Shard::memory));
        keys.setCurrentKey(largest.flinkKey);
        largest.evict();
      }
      entered = null;
      enter(current);
    }
  }

  private long memory() {
    return shards.stream().mapToLong(Shard::memory).sum();
  }

  void store() throws Exception {
    for (Shard shard : shards) {
      keys.setCurrentKey(shard.flinkKey);
      shard.store();
    }
    entered = null;
  }

  void moveTo(long time, long horizon, Due due) throws Exception {
    Event[] batch = Shard.newBatch();
    for (Shard shard : shards) {
      moveTo(shard, time, horizon, batch, due);
    }
  }

  void moveTo(Shard shard, long time, long horizon, Event[] batch, Due due) throws Exception {
    shard.moveTo(time, horizon);
    if (shard.queue.hasDue(horizon)) {
      enter(shard);
      shard.drain(
          horizon,
          batch,
          event -> {
            due.take(event, shard);
            keepWithinBudget(shard);
          });
    }
  }

  /** The least of the shards' watermarks, if there are any shards. */
  OptionalLong watermark() {
    return shards.stream().mapToLong(Shard::watermark).min();
  }

  /** The newest millisecond that a row of an input has had. */
  long newestRow(int input) {
    return shards.stream().mapToLong(shard -> shard.newest[input]).max().orElse(Long.MIN_VALUE);
  }

  long waitingRows() {
    return shards.stream().mapToLong(Shard::waiting).sum();
  }

  @Override
  public void close() {
    share.close();
  }
}

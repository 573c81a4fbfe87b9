package dev.tenon.jobs.kafka.sink;

import dev.tenon.jobs.kafka.TopicScan;
import dev.tenon.operators.live.keyed.WriteBackCache;
import dev.tenon.operators.memory.HeapBudget;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes a changing table without transactions, and keeps each key's last value in state.
 *
 * <p>After a crash the topic may hold records that no checkpoint knows. Replaying the input need
 * not overwrite them: a price that went from 1 to 2 and back may be netted to nothing the second
 * time, and leave 2 in the topic for good. So on restore every key in the topic's unsound tail is
 * set back to its value in state, or deleted. The tail goes through state too, so it may have any
 * size.
 */
final class MirroringWriter extends TopicWriter {
  private static final long serialVersionUID = 1L;

  /** Small, since rows wait while a checkpoint stores what has changed in it. */
  private static final long CACHE_BYTES = 4 << 20;

  /** Keys whose last record in the tail is not their value. Empty but during a restore. */
  private final ValueStateDescriptor<Boolean> strayDescriptor =
      new ValueStateDescriptor<>("stray", BooleanSerializer.INSTANCE);

  private transient ValueState<byte[]> value;
  private transient WriteBackCache<String, Optional<byte[]>> recent;
  private transient HeapBudget.@Nullable Share heap;
  private transient ValueState<Boolean> stray;
  private transient ListState<Boolean> storedLearning;

  /** Whether {@link OutputReadBack} is still showing it the topic, the tail included. */
  private transient boolean learning;

  MirroringWriter(TopicOutput target, @Nullable String table) {
    super(target, table);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    storedLearning =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("learning", BooleanSerializer.INSTANCE));
    learning = hasState() ? storedLearning.get().iterator().hasNext() : target.reconciles();
  }

  @Override
  public void open() throws Exception {
    super.open();
    value =
        getPartitionedState(
            new ValueStateDescriptor<>("values", BytePrimitiveArraySerializer.INSTANCE));
    heap = HeapBudget.forCaches(CACHE_BYTES, 1);
    recent = new WriteBackCache<>(new StoredValues(), heap);
    stray = getPartitionedState(strayDescriptor);
    if (learning) {
      return;
    }
    ask(
        topic ->
            TopicScan.since(
                topic.clients(), topic.topics(), topic.topic(), confirmedOffsets(), this::compare));
    this.<String>getKeyedStateBackend()
        .applyToAllKeys(
            VoidNamespace.INSTANCE,
            VoidNamespaceSerializer.INSTANCE,
            strayDescriptor,
            (key, mark) -> {
              mark.clear();
              send(new Message(Message.keyOf(key), value.value()));
            });
  }

  private boolean compare(ConsumerRecord<byte[], byte[]> record) throws IOException {
    if (record.key() == null) {
      return true;
    }
    String key = Message.identity(record.key());
    TaskInfo task = getRuntimeContext().getTaskInfo();
    int owner =
        KeyGroupRangeAssignment.assignKeyToParallelOperator(
            key, task.getMaxNumberOfParallelSubtasks(), task.getNumberOfParallelSubtasks());
    if (owner == task.getIndexOfThisSubtask()) {
      setCurrentKey(key);
      stray.update(Arrays.equals(value.value(), record.value()) ? null : true);
    }
    return true;
  }

  @Override
  public void processElement(StreamRecord<Message> element) throws IOException {
    recent.put((String) getCurrentKey(), Optional.ofNullable(element.getValue().value()));
    if (!element.getValue().written()) {
      send(element.getValue());
    }
  }

  @Override
  protected void onLoaded(int input) {
    learning = false;
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    super.snapshotState(context);
    recent.flush();
    storedLearning.update(learning ? List.of(true) : List.of());
  }

  @Override
  public void close() throws Exception {
    if (heap != null) {
      heap.close();
    }
    super.close();
  }

  private final class StoredValues implements WriteBackCache.Backing<String, Optional<byte[]>> {
    @Override
    public Optional<byte[]> load(String key) throws IOException {
      setCurrentKey(key);
      return Optional.ofNullable(value.value());
    }

    @Override
    public void store(String key, Optional<byte[]> last) throws IOException {
      setCurrentKey(key);
      value.update(last.orElse(null));
    }

    @Override
    public long bytes(Optional<byte[]> last) {
      return last.isPresent() ? last.get().length : 0;
    }
  }
}

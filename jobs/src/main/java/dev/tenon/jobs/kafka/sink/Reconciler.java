package dev.tenon.jobs.kafka.sink;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.live.SlicedWork;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Brings a topic to the rows of a table by sending only the differences.
 *
 * <p>Until both are complete, the topic's records and the table's are appended to state, in buckets
 * by the hash of their key. Then one bucket after another is compared in memory and freed, with
 * checkpoints in between. If the topic has 1=a, 2=b and 3=c and the table has 1=a and 2=x, a delete
 * of 3 and 2=x go out. A change to a bucket that has had its turn passes straight through.
 */
public final class Reconciler extends SignalOperator<Message>
    implements OneInputStreamOperator<Message, Message> {
  private static final long serialVersionUID = 1L;
  private static final int BUCKETS = 8192;
  private static final int BUFFER_BYTES = 4 << 20;
  private static final Message.Serializer MESSAGES = new Message.Serializer();

  /** Stored by ordinal. All subtasks leave the first between the same two barriers. */
  private enum Phase {
    COLLECTING,
    COMPARING,
    DONE
  }

  private final boolean mirrored;

  private transient ListState<Integer> storedPhase;
  private transient MapState<Long, byte[]> blocks;
  private transient Phase phase;
  private transient BitSet pending;
  private transient @Nullable DataOutputSerializer[] buffers;
  private transient long buffered;
  private transient long nextBlock;
  private transient SlicedWork comparison;

  /** Takes whether a {@link MirroringWriter} follows, which must know the topic's records too. */
  Reconciler(boolean mirrored) {
    this.mirrored = mirrored;
  }

  static int bucket(Message message) {
    return TopicOutput.partition(requireNonNull(message.key()), BUCKETS);
  }

  public static ListStateDescriptor<Integer> descriptor() {
    return new ListStateDescriptor<>("phase", IntSerializer.INSTANCE);
  }

  /** Whether the stored state of all subtasks says that differences are still to be sent. */
  public static boolean isUnfinished(List<Integer> phases) {
    return phases.stream().anyMatch(phase -> phase != Phase.DONE.ordinal());
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    storedPhase = context.getOperatorStateStore().getUnionListState(descriptor());
    List<Integer> phases = new ArrayList<>();
    storedPhase.get().forEach(phases::add);
    phase = phases.isEmpty() ? Phase.COLLECTING : Phase.values()[Collections.min(phases)];
    blocks =
        context
            .getKeyedStateStore()
            .getMapState(
                new MapStateDescriptor<>(
                    "blocks", LongSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
    nextBlock = context.getRestoredCheckpointId().orElse(0) << 36;
  }

  @Override
  public void open() throws Exception {
    buffers = new DataOutputSerializer[BUCKETS];
    pending = new BitSet(BUCKETS);
    comparison = new SlicedWork(getProcessingTimeService(), this::compareNext);
    int groups = getRuntimeContext().getTaskInfo().getMaxNumberOfParallelSubtasks();
    for (int bucket = 0; bucket < BUCKETS && phase != Phase.DONE; bucket++) {
      int group = KeyGroupRangeAssignment.assignToKeyGroup(bucket, groups);
      if (KeyGroupRangeAssignment.computeOperatorIndexForKeyGroup(
              groups, getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks(), group)
          == getRuntimeContext().getTaskInfo().getIndexOfThisSubtask()) {
        setCurrentKey(bucket);
        pending.set(bucket, !blocks.isEmpty());
      }
    }
    if (phase == Phase.COMPARING) {
      comparison.startSoon();
    }
  }

  @Override
  public void processElement(StreamRecord<Message> element) throws Exception {
    Message message = element.getValue();
    int bucket = (Integer) getCurrentKey();
    if (phase != Phase.COLLECTING && !pending.get(bucket)) {
      output.collect(element);
      return;
    }
    if (mirrored && message.written()) {
      output.collect(element);
    }
    DataOutputSerializer buffer = buffers[bucket];
    if (buffer == null) {
      buffer = buffers[bucket] = new DataOutputSerializer(256);
      pending.set(bucket);
    }
    buffered -= buffer.length();
    MESSAGES.serialize(message, buffer);
    buffered += buffer.length();
    if (buffered > BUFFER_BYTES) {
      storeBuffers();
    }
  }

  private void storeBuffers() throws Exception {
    for (int bucket = 0; bucket < BUCKETS && buffered > 0; bucket++) {
      byte[] block = takeBuffer(bucket);
      if (block.length > 0) {
        setCurrentKey(bucket);
        blocks.put(nextBlock, block);
      }
    }
    nextBlock++;
  }

  private byte[] takeBuffer(int bucket) {
    DataOutputSerializer buffer = buffers[bucket];
    buffers[bucket] = null;
    byte[] block = buffer == null ? new byte[0] : buffer.getCopyOfBuffer();
    buffered -= block.length;
    return block;
  }

  @Override
  protected void onLoaded(int input) throws Exception {
    if (phase == Phase.COLLECTING) {
      phase = Phase.COMPARING;
      signalLoaded();
      comparison.start();
    }
  }

  private SlicedWork.Rest compareNext() throws Exception {
    int bucket = pending.nextSetBit(0);
    if (bucket < 0) {
      phase = Phase.DONE;
      return SlicedWork.Rest.NONE;
    }
    setCurrentKey(bucket);
    List<Long> numbers = new ArrayList<>();
    blocks.keys().forEach(numbers::add);
    Collections.sort(numbers);
    RecordDifferences differences = new RecordDifferences();
    for (long number : numbers) {
      read(blocks.get(number), differences);
    }
    read(takeBuffer(bucket), differences);
    blocks.clear();
    pending.clear(bucket);
    differences.forEach(message -> output.collect(new StreamRecord<>(message)));
    return SlicedWork.Rest.MORE;
  }

  private static void read(byte[] block, RecordDifferences into) throws IOException {
    for (DataInputDeserializer in = new DataInputDeserializer(block); in.available() > 0; ) {
      into.add(MESSAGES.deserialize(in));
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    storeBuffers();
    storedPhase.update(List.of(phase.ordinal()));
  }
}

package dev.tenon.jobs.kafka.sink;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.live.SlicedWork;
import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Adds the records that an output's topic holds to those of its table, and tells the {@link
 * Reconciler} when it has sent both in full. It reads to the very end of each partition, and so
 * waits until the writers have committed or aborted what an earlier run left open.
 */
final class OutputReadBack extends SignalOperator<Message>
    implements OneInputStreamOperator<Message, Message> {
  private static final long serialVersionUID = 1L;

  private final TopicOutput target;

  private transient ListState<Map<Integer, Long>> storedPositions;
  private transient ListState<Boolean> storedComplete;
  private transient Map<Integer, Long> positions;
  private transient Map<TopicPartition, Long> unreadEnds;
  private transient @Nullable Consumer<byte[], byte[]> consumer;
  private transient boolean loaded;
  private transient boolean complete;

  OutputReadBack(TopicOutput target) {
    this.target = target;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    storedPositions =
        context
            .getOperatorStateStore()
            .getUnionListState(
                new ListStateDescriptor<>(
                    "positions",
                    new MapSerializer<>(IntSerializer.INSTANCE, LongSerializer.INSTANCE)));
    storedComplete =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("complete", BooleanSerializer.INSTANCE));
    positions = new HashMap<>();
    storedPositions.get().forEach(positions::putAll);
    positions.keySet().removeIf(partition -> !owns(partition));
    complete = storedComplete.get().iterator().hasNext();
    for (boolean subtask : storedComplete.get()) {
      complete &= subtask;
    }
  }

  private boolean owns(int partition) {
    TaskInfo task = getRuntimeContext().getTaskInfo();
    return partition % task.getNumberOfParallelSubtasks() == task.getIndexOfThisSubtask();
  }

  @Override
  public void open() {
    unreadEnds = new HashMap<>();
    if (complete) {
      return;
    }
    try (TopicAdmin topics = target.clients().topics()) {
      List<TopicPartition> own =
          topics.partitions(target.topic()).stream().filter(p -> owns(p.partition())).toList();
      topics
          .earliest(own)
          .forEach((partition, first) -> positions.merge(partition.partition(), first, Math::max));
      unreadEnds.putAll(topics.ends(own));
    } catch (UserException e) {
      throw failure(e);
    }
    if (!unreadEnds.isEmpty()) {
      Consumer<byte[], byte[]> reader = target.clients().consumer();
      consumer = reader;
      reader.assign(unreadEnds.keySet());
      unreadEnds.keySet().forEach(partition -> reader.seek(partition, position(partition)));
      new SlicedWork(getProcessingTimeService(), this::read).startSoon();
    }
  }

  private SlicedWork.Rest read() {
    Consumer<byte[], byte[]> reader = requireNonNull(consumer);
    ConsumerRecords<byte[], byte[]> records;
    try {
      records = reader.poll(Duration.ofMillis(2));
    } catch (KafkaException e) {
      throw failure(e);
    }
    for (ConsumerRecord<byte[], byte[]> record : records) {
      if (record.key() != null) {
        output.collect(new StreamRecord<>(new Message(record.key(), record.value(), true)));
      }
    }
    records
        .nextOffsets()
        .forEach((partition, next) -> positions.put(partition.partition(), next.offset()));
    unreadEnds.entrySet().removeIf(end -> position(end.getKey()) >= end.getValue());
    if (!unreadEnds.isEmpty()) {
      return records.isEmpty() ? SlicedWork.Rest.LATER : SlicedWork.Rest.MORE;
    }
    closeConsumer();
    signalIfComplete();
    return SlicedWork.Rest.NONE;
  }

  private long position(TopicPartition partition) {
    return requireNonNull(positions.get(partition.partition()));
  }

  @Override
  public void processElement(StreamRecord<Message> element) {
    if (element.getValue().isEmpty()) {
      loaded = true;
      signalIfComplete();
    } else {
      output.collect(element);
    }
  }

  private void signalIfComplete() {
    if (loaded && unreadEnds.isEmpty()) {
      complete = true;
      signalLoaded();
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    storedPositions.update(List.of(new HashMap<>(positions)));
    storedComplete.update(List.of(complete));
  }

  private RuntimeException failure(RuntimeException cause) {
    return target.clients().taskFailure("read topic " + target.topic(), cause);
  }

  private void closeConsumer() {
    if (consumer != null) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
      consumer = null;
    }
  }

  @Override
  public void close() throws Exception {
    super.close();
    closeConsumer();
  }
}

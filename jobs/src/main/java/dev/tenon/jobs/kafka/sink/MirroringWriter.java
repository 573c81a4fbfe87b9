package dev.tenon.jobs.kafka.sink;

import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Writes a changing table without transactions, and keeps each key's last value in state.
 *
 * <p>After a crash the topic may hold records that no checkpoint knows. Replaying the input need
 * not overwrite them: a price that went from 1 to 2 and back may be netted to nothing the second
 * time, and leave 2 in the topic for good. So on restore every key in the topic's unsound tail is
 * set back to its value in state, or deleted.
 */
final class MirroringWriter extends TopicWriter {
  private static final long serialVersionUID = 1L;

  private transient ValueState<byte[]> value;

  MirroringWriter(TopicOutput target) {
    super(target);
  }

  @Override
  public void open() throws Exception {
    super.open();
    value =
        getPartitionedState(
            new ValueStateDescriptor<>("values", BytePrimitiveArraySerializer.INSTANCE));
    TaskInfo task = getRuntimeContext().getTaskInfo();
    for (Map.Entry<String, Message> row : ask(topic -> topic.rowsSince(sound())).entrySet()) {
      int owner =
          KeyGroupRangeAssignment.assignKeyToParallelOperator(
              row.getKey(),
              task.getMaxNumberOfParallelSubtasks(),
              task.getNumberOfParallelSubtasks());
      if (owner == task.getIndexOfThisSubtask()) {
        setCurrentKey(row.getKey());
        byte[] known = value.value();
        if (!Arrays.equals(known, row.getValue().value())) {
          send(new Message(row.getValue().key(), known));
        }
      }
    }
  }

  @Override
  public void processElement(StreamRecord<Message> element) throws IOException {
    value.update(element.getValue().value());
    send(element.getValue());
  }
}

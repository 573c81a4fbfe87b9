package dev.tenon.jobs.kafka.sink;

import dev.tenon.operators.rows.StateSerializer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;

/**
 * What writers of a topic put in a checkpoint. Offsets are by partition.
 *
 * @param written the offsets after the last records that belong to the checkpoint
 * @param confirmedOffsets the same for the checkpoint before. Subtasks pass a barrier at different
 *     times, so only before these does every record belong to the checkpoint
 */
public record WriterState(
    Map<Integer, Long> written, Map<Integer, Long> confirmedOffsets, List<Transaction> pending) {
  public static ListStateDescriptor<WriterState> descriptor() {
    return new ListStateDescriptor<>("writers", new Serializer());
  }

  /** The state of all subtasks as one. */
  public static WriterState merge(Iterable<WriterState> states) {
    WriterState all = new WriterState(new HashMap<>(), new HashMap<>(), new ArrayList<>());
    for (WriterState state : states) {
      state.written.forEach((partition, offset) -> all.written.merge(partition, offset, Math::max));
      state.confirmedOffsets.forEach(
          (partition, offset) -> all.confirmedOffsets.merge(partition, offset, Math::max));
      all.pending.addAll(state.pending);
    }
    return all;
  }

  /** Writes the fields in order. */
  public static final class Serializer extends StateSerializer<WriterState> {
    private static final long serialVersionUID = 1L;
    private static final TypeSerializer<Map<Integer, Long>> OFFSETS =
        new MapSerializer<>(
            IntSerializer.INSTANCE,
            org.apache.flink.api.common.typeutils.base.LongSerializer.INSTANCE);

    public Serializer() {
      super("topic-writer", 2);
    }

    @Override
    public void serialize(WriterState state, DataOutputView target) throws IOException {
      OFFSETS.serialize(state.written, target);
      OFFSETS.serialize(state.confirmedOffsets, target);
      target.writeInt(state.pending.size());
      for (Transaction transaction : state.pending) {
        target.writeUTF(transaction.id());
        target.writeLong(transaction.producerId());
        target.writeShort(transaction.epoch());
        target.writeLong(transaction.records());
        target.writeInt(transaction.partition());
        target.writeLong(transaction.offset());
        target.writeLong(transaction.begun());
      }
    }

    @Override
    public WriterState deserialize(DataInputView source) throws IOException {
      return deserializeOld(2, source);
    }

    /** In layout 1 each transaction ends with the keys that it deleted. */
    @Override
    protected WriterState deserializeOld(int layout, DataInputView source) throws IOException {
      WriterState state =
          new WriterState(
              OFFSETS.deserialize(source), OFFSETS.deserialize(source), new ArrayList<>());
      for (int left = source.readInt(); left > 0; left--) {
        state.pending.add(
            new Transaction(
                source.readUTF(),
                source.readLong(),
                source.readShort(),
                source.readLong(),
                source.readInt(),
                source.readLong(),
                source.readLong()));
        for (int keys = layout == 1 ? source.readInt() : 0; keys > 0; keys--) {
          StringValue.readString(source);
        }
      }
      return state;
    }
  }
}

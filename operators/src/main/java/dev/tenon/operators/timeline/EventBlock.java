package dev.tenon.operators.timeline;

import dev.tenon.operators.rows.RecordSerializer;
import dev.tenon.operators.timeline.store.Sharding;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Events of one shard, packed so that Flink handles them as one record.
 *
 * @param history whether they are sent again, as opposed to news
 */
public record EventBlock(int shard, byte[] bytes, boolean history) {
  public static final TypeInformation<EventBlock> TYPE = new Serializer().typeOf(EventBlock.class);

  /** The Flink key under which the shard's state is kept. */
  public int key() {
    return Sharding.flinkKey(shard);
  }

  /** Writes a block as it is. */
  public static final class Serializer extends RecordSerializer<EventBlock> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(EventBlock block, DataOutputView target) throws IOException {
      target.writeInt(block.shard);
      writeBytes(block.bytes, target);
      target.writeBoolean(block.history);
    }

    @Override
    public EventBlock deserialize(DataInputView source) throws IOException {
      return new EventBlock(source.readInt(), readBytes(source), source.readBoolean());
    }
  }
}

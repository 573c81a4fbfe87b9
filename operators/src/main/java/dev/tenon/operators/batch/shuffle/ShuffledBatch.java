package dev.tenon.operators.batch.shuffle;

import dev.tenon.operators.rows.RecordSerializer;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Rows on their way to a task, which can keep them as they are until it needs them.
 *
 * @param bucket one of the parts into which all keys are divided. Each task has some in a row
 * @param bytes an {@linkplain KeyedBatch#encode encoded} batch of that input
 */
public record ShuffledBatch(int bucket, int input, byte[] bytes) {
  public static final TypeInformation<ShuffledBatch> TYPE =
      new Serializer().typeOf(ShuffledBatch.class);

  /** Writes a batch as it is. */
  public static final class Serializer extends RecordSerializer<ShuffledBatch> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(ShuffledBatch batch, DataOutputView target) throws IOException {
      target.writeInt(batch.bucket);
      target.writeInt(batch.input);
      writeBytes(batch.bytes, target);
    }

    @Override
    public ShuffledBatch deserialize(DataInputView source) throws IOException {
      return new ShuffledBatch(source.readInt(), source.readInt(), readBytes(source));
    }
  }
}

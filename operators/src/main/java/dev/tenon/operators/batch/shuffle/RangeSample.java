package dev.tenon.operators.batch.shuffle;

import dev.tenon.operators.rows.RecordSerializer;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * The start of one row's key.
 *
 * @param weight how many bytes of rows it stands for
 */
@SuppressWarnings("ArrayRecordComponent")
record RangeSample(byte[] bytes, long weight) {
  static final TypeInformation<RangeSample> TYPE = new Serializer().typeOf(RangeSample.class);

  /** Writes a sample as it is. */
  public static final class Serializer extends RecordSerializer<RangeSample> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(RangeSample sample, DataOutputView target) throws IOException {
      writeBytes(sample.bytes, target);
      target.writeLong(sample.weight);
    }

    @Override
    public RangeSample deserialize(DataInputView source) throws IOException {
      return new RangeSample(readBytes(source), source.readLong());
    }
  }
}

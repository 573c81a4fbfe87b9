package dev.tenon.jobs.kafka.source;

import dev.tenon.operators.live.Reject;
import dev.tenon.operators.rows.RecordSerializer;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * What a subtask got from one look at its partitions.
 *
 * @param watermark holds once the changes have been sent
 * @param strictWatermark what that would be if no partition were ever idle
 * @param idle whether every input of a step that goes by this table's time is idle
 */
record PollResult(
    ChangeBlock changes, List<Reject> rejects, long watermark, long strictWatermark, boolean idle) {
  static final TypeInformation<PollResult> TYPE = new Serializer().typeOf(PollResult.class);

  /** Only used where operator chaining is turned off. */
  public static final class Serializer extends RecordSerializer<PollResult> {
    private static final long serialVersionUID = 1L;

    private static final TypeSerializer<List<Reject>> REJECTS =
        new ListSerializer<>(new Reject.Serializer());

    @Override
    public void serialize(PollResult readings, DataOutputView target) throws IOException {
      readings.changes.write(target);
      REJECTS.serialize(readings.rejects, target);
      target.writeLong(readings.watermark);
      target.writeLong(readings.strictWatermark);
      target.writeBoolean(readings.idle);
    }

    @Override
    public PollResult deserialize(DataInputView source) throws IOException {
      return new PollResult(
          ChangeBlock.read(source),
          REJECTS.deserialize(source),
          source.readLong(),
          source.readLong(),
          source.readBoolean());
    }
  }
}

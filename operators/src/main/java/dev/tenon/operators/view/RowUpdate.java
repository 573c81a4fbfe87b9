package dev.tenon.operators.view;

import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.rows.RecordSerializer;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Says what one input row now is under one join key.
 *
 * @param row null if the row is not there any more
 * @param move {@link #STAYS}, or the id shared by the two halves of a move: the update that leaves
 *     the old join key and the one that joins the new
 */
record RowUpdate(EncodedKey joinKey, EncodedKey rowKey, byte @Nullable [] row, long move) {
  static final TypeInformation<RowUpdate> TYPE = new Serializer().typeOf(RowUpdate.class);
  static final long STAYS = 0;

  private static final int ENTRY_OVERHEAD = 256;

  /** About how much heap it takes while it waits in a map. */
  long memory() {
    return ENTRY_OVERHEAD + (row == null ? 0L : row.length);
  }

  /** Writes an update's fields in order. */
  public static final class Serializer extends RecordSerializer<RowUpdate> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(RowUpdate update, DataOutputView target) throws IOException {
      EncodedKey.Serializer.write(update.joinKey, target);
      EncodedKey.Serializer.write(update.rowKey, target);
      target.writeBoolean(update.row != null);
      if (update.row != null) {
        writeBytes(update.row, target);
      }
      target.writeLong(update.move);
    }

    @Override
    public RowUpdate deserialize(DataInputView source) throws IOException {
      return new RowUpdate(
          EncodedKey.Serializer.read(source),
          EncodedKey.Serializer.read(source),
          source.readBoolean() ? readBytes(source) : null,
          source.readLong());
    }
  }
}

package dev.tenon.operators.view;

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
record Update(Key joinKey, Key rowKey, byte @Nullable [] row, long move) {
  static final TypeInformation<Update> TYPE = new Serializer().typeOf(Update.class);
  static final long STAYS = 0;

  private static final int ENTRY_OVERHEAD = 256;

  /** About how much heap it takes while it waits in a map. */
  long memory() {
    return ENTRY_OVERHEAD + (row == null ? 0L : row.length);
  }

  /** Writes an update's fields in order. */
  public static final class Serializer extends RecordSerializer<Update> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(Update update, DataOutputView target) throws IOException {
      Key.Serializer.write(update.joinKey, target);
      Key.Serializer.write(update.rowKey, target);
      target.writeBoolean(update.row != null);
      if (update.row != null) {
        writeBytes(update.row, target);
      }
      target.writeLong(update.move);
    }

    @Override
    public Update deserialize(DataInputView source) throws IOException {
      return new Update(
          Key.Serializer.read(source),
          Key.Serializer.read(source),
          source.readBoolean() ? readBytes(source) : null,
          source.readLong());
    }
  }
}

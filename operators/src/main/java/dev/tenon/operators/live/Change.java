package dev.tenon.operators.live;

import dev.tenon.operators.rows.StateSerializer;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * One element of a live table's stream. Changes to one key leave one subtask, in order.
 *
 * @param row a binary row of the table; for a delete only the key columns and the time are set
 * @param partition with {@code offset}, where a source read the row: it settles ties and names a
 *     reject's origin. -1 for a computed row
 * @param history 0 for news, which every consumer takes. Otherwise the row is sent again for
 *     consumers that were added to the job in this generation, and older ones pass it over
 */
public record Change(Kind kind, byte[] row, int partition, long offset, int history) {
  public static final TypeInformation<Change> TYPE = new Serializer().typeOf(Change.class);
  public static final Change LOADED = new Change(Kind.LOADED, new byte[0], -1, -1, 0);

  /** What the element says. */
  public enum Kind {
    /** A log has one more row, or a changing table has this row for its key. */
    PUT,
    /** A changing table no longer has a row for this key. */
    DELETE,
    /**
     * This subtask has sent all that the table held at first start, and all history that is due.
     * Every subtask sends it once each time it starts, also after a restore and with nothing to
     * read.
     */
    LOADED
  }

  public static Change put(byte[] row) {
    return new Change(Kind.PUT, row, -1, -1, 0);
  }

  public static Change delete(byte[] row) {
    return new Change(Kind.DELETE, row, -1, -1, 0);
  }

  public Change withRow(byte[] newRow) {
    return new Change(kind, newRow, partition, offset, history);
  }

  /** Writes a change's fields in order. */
  public static final class Serializer extends StateSerializer<Change> {
    private static final long serialVersionUID = 1L;
    private static final Kind[] KINDS = Kind.values();

    public Serializer() {
      super("change", 1);
    }

    @Override
    public void serialize(Change change, DataOutputView target) throws IOException {
      target.writeByte(change.kind.ordinal());
      writeBytes(change.row, target);
      target.writeInt(change.partition);
      target.writeLong(change.offset);
      target.writeInt(change.history);
    }

    @Override
    public Change deserialize(DataInputView source) throws IOException {
      return new Change(
          KINDS[source.readByte()],
          readBytes(source),
          source.readInt(),
          source.readLong(),
          source.readInt());
    }
  }
}

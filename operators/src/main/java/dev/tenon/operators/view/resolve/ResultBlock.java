package dev.tenon.operators.view.resolve;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.RecordSerializer;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Events packed by one Match subtask for one Resolve subtask.
 *
 * @param history as in {@link Change}, for all of its rows
 */
public record ResultBlock(int target, int history, byte[] events) {
  public static final TypeInformation<ResultBlock> TYPE =
      new Serializer().typeOf(ResultBlock.class);

  /** What an event says. */
  public enum Kind {
    ADDED,
    UPDATED,
    REMOVED,
    /** One half of a move begins; its rows follow. */
    MOVE_BEGINS,
    MOVE_ENDS
  }

  /**
   * The input rows whose moves can take a result row from one join key to another, as {@link
   * JoinSide#owner} numbers them.
   *
   * @param needsBoth whether that takes a move of both, or else one of the first alone
   */
  public record Owners(int first, int second, boolean needsBoth) {}

  /** What one join key, known by its fingerprint, says about one result row. */
  record RowEvent(Kind kind, long source, Owners owners, byte[] row) {}

  /** Is told a block's events in order. */
  interface Listener {
    void row(RowEvent event);

    void moveBegins(int owner, long move);

    void moveEnds(int owner);
  }

  private static final Kind[] KINDS = Kind.values();

  static void writeRow(
      Kind kind, long source, Owners owners, BinaryRowData row, DataOutputSerializer out)
      throws IOException {
    out.writeByte(kind.ordinal());
    out.writeLong(source);
    out.writeInt(owners.first);
    out.writeInt(owners.second);
    out.writeBoolean(owners.needsBoth);
    out.writeInt(row.getSizeInBytes());
    out.write(row.getSegments()[0], row.getOffset(), row.getSizeInBytes());
  }

  static void writeMove(Kind kind, int owner, long move, DataOutputSerializer out)
      throws IOException {
    out.writeByte(kind.ordinal());
    out.writeInt(owner);
    out.writeLong(move);
  }

  public void read(Listener listener) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(events);
    while (in.available() > 0) {
      Kind kind = KINDS[in.readByte()];
      if (kind == Kind.MOVE_BEGINS) {
        listener.moveBegins(in.readInt(), in.readLong());
      } else if (kind == Kind.MOVE_ENDS) {
        listener.moveEnds(in.readInt());
        in.skipBytesToRead(Long.BYTES);
      } else {
        long source = in.readLong();
        Owners owners = new Owners(in.readInt(), in.readInt(), in.readBoolean());
        byte[] row = new byte[in.readInt()];
        in.readFully(row);
        listener.row(new RowEvent(kind, source, owners, row));
      }
    }
  }

  /** Writes a block's fields in order. */
  public static final class Serializer extends RecordSerializer<ResultBlock> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(ResultBlock block, DataOutputView target) throws IOException {
      target.writeInt(block.target);
      target.writeInt(block.history);
      writeBytes(block.events, target);
    }

    @Override
    public ResultBlock deserialize(DataInputView source) throws IOException {
      return new ResultBlock(source.readInt(), source.readInt(), readBytes(source));
    }
  }
}

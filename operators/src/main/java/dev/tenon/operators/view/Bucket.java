package dev.tenon.operators.view;

import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.rows.StateSerializer;
import dev.tenon.schemas.layout.JoinSide;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** What one join key has on both sides. For all but crowded keys, one read fetches all of it. */
record Bucket(EncodedKey key, Shelf left, Shelf right) {
  /**
   * One side's rows, spread over pages by the hashes of their keys.
   *
   * @param first page 0; the others are stored apart
   */
  record Shelf(long rows, long bytes, int pages, byte[] first) {
    static final Shelf EMPTY = new Shelf(0, 0, 1, RowPage.EMPTY);
  }

  static Bucket empty(EncodedKey key) {
    return new Bucket(key, Shelf.EMPTY, Shelf.EMPTY);
  }

  Shelf shelf(JoinSide side) {
    return side == JoinSide.LEFT ? left : right;
  }

  long rows(JoinSide side) {
    return shelf(side).rows;
  }

  Bucket with(JoinSide side, Shelf shelf) {
    return side == JoinSide.LEFT ? new Bucket(key, shelf, right) : new Bucket(key, left, shelf);
  }

  /** Writes the key and both shelves. */
  public static final class Serializer extends StateSerializer<Bucket> {
    private static final long serialVersionUID = 1L;

    public Serializer() {
      super("view-bucket", 1);
    }

    @Override
    public void serialize(Bucket bucket, DataOutputView target) throws IOException {
      EncodedKey.Serializer.write(bucket.key, target);
      write(bucket.left, target);
      write(bucket.right, target);
    }

    @Override
    public Bucket deserialize(DataInputView source) throws IOException {
      return new Bucket(EncodedKey.Serializer.read(source), read(source), read(source));
    }

    private static void write(Shelf shelf, DataOutputView target) throws IOException {
      target.writeLong(shelf.rows);
      target.writeLong(shelf.bytes);
      target.writeInt(shelf.pages);
      writeBytes(shelf.first, target);
    }

    private static Shelf read(DataInputView source) throws IOException {
      return new Shelf(source.readLong(), source.readLong(), source.readInt(), readBytes(source));
    }
  }
}

package dev.tenon.operators.batch;

import dev.tenon.operators.rows.RecordSerializer;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Many rows with their keys, packed so that Flink handles them as one record.
 *
 * @param target the task to which they go
 * @param bytes one {@link KeyedRow} after another
 */
@SuppressWarnings("ArrayRecordComponent")
public record KeyedBlock(int target, byte[] bytes) {
  public static final TypeInformation<KeyedBlock> TYPE = new Serializer().typeOf(KeyedBlock.class);

  public KeyedRows rows() {
    return new KeyedRows() {
      private final KeyedRow row = new KeyedRow();
      private int offset;

      @Override
      public @Nullable KeyedRow next() {
        if (offset == bytes.length) {
          return null;
        }
        offset = row.pointTo(bytes, offset);
        return row;
      }
    };
  }

  /** Packs rows into blocks. */
  public static final class Builder {
    private static final int FULL_BYTES = 64 << 10;

    private byte[] bytes = new byte[0];
    private int size;

    public void add(KeyedRow row) {
      int offset = reserve(row.size());
      System.arraycopy(row.bytes(), row.offset(), bytes, offset, row.size());
    }

    /** Adds a row from its parts. */
    public void add(KeyBuffer key, KeyBuffer position, BinaryRowData row) {
      int rowLength = row.getSizeInBytes();
      int start = reserve(KeyedRow.HEADER + key.length() + position.length() + rowLength);
      KeyedRow.writeHeader(bytes, start, key.length(), position.length(), rowLength);
      System.arraycopy(key.array(), 0, bytes, start + KeyedRow.HEADER, key.length());
      System.arraycopy(
          position.array(), 0, bytes, start + KeyedRow.HEADER + key.length(), position.length());
      Rows.copy(row, bytes, size - rowLength);
    }

    public boolean isEmpty() {
      return size == 0;
    }

    /** Whether the block is large enough to send. */
    public boolean isFull() {
      return size >= FULL_BYTES;
    }

    /** Returns the rows added so far, and starts a new block. */
    public KeyedBlock take(int target) {
      KeyedBlock block = new KeyedBlock(target, Arrays.copyOf(bytes, size));
      clear();
      return block;
    }

    byte[] array() {
      return bytes;
    }

    int size() {
      return size;
    }

    void clear() {
      // Many builders are open at once, so none may keep the room that one huge row took.
      if (size > 8 * FULL_BYTES) {
        bytes = new byte[0];
      }
      size = 0;
    }

    private int reserve(int length) {
      int offset = size;
      size += length;
      if (size > bytes.length) {
        bytes = Arrays.copyOf(bytes, Math.max(size, Math.max(256, 2 * bytes.length)));
      }
      return offset;
    }
  }

  /** Writes a block as it is. */
  public static final class Serializer extends RecordSerializer<KeyedBlock> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(KeyedBlock block, DataOutputView target) throws IOException {
      target.writeInt(block.target);
      writeBytes(block.bytes, target);
    }

    @Override
    public KeyedBlock deserialize(DataInputView source) throws IOException {
      return new KeyedBlock(source.readInt(), readBytes(source));
    }
  }
}

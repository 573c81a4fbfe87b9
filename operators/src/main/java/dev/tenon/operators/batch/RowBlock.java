package dev.tenon.operators.batch;

import dev.tenon.operators.rows.RecordSerializer;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Many rows of one table, packed so that Flink handles them as one record.
 *
 * <p>Each row comes with its position: bytes whose unsigned order is the table's row order. No two
 * rows of a table share a position, and no position is a prefix of another, so a step may make its
 * own by putting its inputs' positions one after the other.
 *
 * @param input which of a source's inputs the rows are from; 0 where it has only one
 * @param bytes for each row: the lengths of its position and its binary row, then both
 */
public record RowBlock(int input, int rowCount, byte[] bytes) {
  public static final TypeInformation<RowBlock> TYPE = new Serializer().typeOf(RowBlock.class);

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int HEADER = 2 * Integer.BYTES;

  public Cursor cursor(int width) {
    return new Cursor(input, bytes, width);
  }

  /** Walks a block's rows without copying them. */
  public static final class Cursor {
    private final int input;
    private final byte[] bytes;
    private final MemorySegment[] memory;
    private final BinaryRowData row;
    private int next;
    private int positionOffset;
    private int positionLength;

    private Cursor(int input, byte[] bytes, int width) {
      this.input = input;
      this.bytes = bytes;
      this.memory = new MemorySegment[] {MemorySegmentFactory.wrap(bytes)};
      this.row = new BinaryRowData(width);
    }

    public boolean next() {
      if (next == bytes.length) {
        return false;
      }
      positionOffset = next + HEADER;
      positionLength = (int) INTS.get(bytes, next);
      int rowLength = (int) INTS.get(bytes, next + Integer.BYTES);
      row.pointTo(memory, positionOffset + positionLength, rowLength);
      next = positionOffset + positionLength + rowLength;
      return true;
    }

    /** The current row. The same object is pointed at each row in turn. */
    public BinaryRowData row() {
      return row;
    }

    /** Where the current row's position starts in the block's bytes. */
    public int positionOffset() {
      return positionOffset;
    }

    public int positionLength() {
      return positionLength;
    }

    /** The input that the block is from. */
    public int input() {
      return input;
    }

    public void appendPosition(KeyBuffer target) {
      target.putBytes(bytes, positionOffset, positionLength);
    }

    /** A copy of the current row's position. */
    public byte[] position() {
      return Arrays.copyOfRange(bytes, positionOffset, positionOffset + positionLength);
    }
  }

  /** Packs rows into blocks. */
  public static final class Builder {
    private static final int FULL_BYTES = 128 << 10;

    private byte[] bytes = new byte[1 << 10];
    private int size;
    private int rowCount;

    public void add(byte[] position, int offset, int length, BinaryRowData row) {
      int rowLength = row.getSizeInBytes();
      int end = size + HEADER + length + rowLength;
      if (end > bytes.length) {
        bytes = Arrays.copyOf(bytes, Math.max(end, 2 * bytes.length));
      }
      INTS.set(bytes, size, length);
      INTS.set(bytes, size + Integer.BYTES, rowLength);
      System.arraycopy(position, offset, bytes, size + HEADER, length);
      Rows.copy(row, bytes, end - rowLength);
      size = end;
      rowCount++;
    }

    public boolean isEmpty() {
      return rowCount == 0;
    }

    /** Whether the block is large enough to send. */
    public boolean isFull() {
      return size >= FULL_BYTES;
    }

    /** Returns the rows added so far, and starts a new block. */
    public RowBlock take(int input) {
      RowBlock block = new RowBlock(input, rowCount, Arrays.copyOf(bytes, size));
      size = 0;
      rowCount = 0;
      return block;
    }
  }

  /** Writes a block as it is. */
  public static final class Serializer extends RecordSerializer<RowBlock> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(RowBlock block, DataOutputView target) throws IOException {
      target.writeInt(block.input);
      target.writeInt(block.rowCount);
      writeBytes(block.bytes, target);
    }

    @Override
    public RowBlock deserialize(DataInputView source) throws IOException {
      return new RowBlock(source.readInt(), source.readInt(), readBytes(source));
    }
  }
}

package dev.tenon.operators.batch;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.RecordSerializer;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Many rows of one table, which Flink handles as one record. They are held as columns, which
 * readers make and joins gather, or as packed rows, which sorts move. Either form can be had of any
 * block.
 *
 * <p>Each row has a position: bytes whose unsigned order is the table's row order. No two rows of a
 * table share a position, and no position is a prefix of another, so a step may make its own by
 * putting its inputs' positions one after the other. The rows of a block of columns are an unbroken
 * stretch of their table, and their positions count up in the last eight bytes.
 */
public final class Block {
  public static final TypeInformation<Block> TYPE = new Serializer().typeOf(Block.class);

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int HEADER = 2 * Integer.BYTES;

  private static final VarHandle COUNTERS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final byte[] NONE = {};

  private final int input;
  private final int rowCount;
  private final byte[] start;
  private final byte[] previous;
  private final @Nullable ColumnBatch columns;
  private byte @Nullable [] packed;

  /**
   * A block of packed rows.
   *
   * @param input which of a source's inputs the rows are from; 0 where it has only one
   * @param bytes for each row: the lengths of its position and its binary row, then both
   */
  public Block(int input, int rowCount, byte[] bytes) {
    this(
        input,
        rowCount,
        rowCount == 0 ? NONE : Arrays.copyOfRange(bytes, HEADER, HEADER + (int) INTS.get(bytes, 0)),
        NONE,
        null,
        bytes);
  }

  private Block(
      int input,
      int rowCount,
      byte[] start,
      byte[] previous,
      @Nullable ColumnBatch columns,
      byte @Nullable [] packed) {
    this.input = input;
    this.rowCount = rowCount;
    this.start = start;
    this.previous = previous;
    this.columns = columns;
    this.packed = packed;
  }

  /**
   * A block of columns. Each row's position is the prefix and then its number, counted from {@code
   * first}.
   */
  public static Block of(int input, ColumnBatch columns, byte[] prefix, long first) {
    byte[] start = Arrays.copyOf(prefix, prefix.length + Long.BYTES);
    COUNTERS.set(start, prefix.length, first);
    return new Block(input, columns.rowCount(), start, NONE, columns, null);
  }

  public int input() {
    return input;
  }

  public int rowCount() {
    return rowCount;
  }

  /** The position of the first row. */
  public byte[] start() {
    return start;
  }

  /** A block of columns with other rows, no more than it had, in the same place. */
  public Block withColumns(ColumnBatch other) {
    return new Block(input, other.rowCount(), start, previous, other, null);
  }

  public Block ofInput(int other) {
    return new Block(other, rowCount, start, previous, columns, packed);
  }

  /** The same block, known to come next after the one that starts at this position. */
  public Block after(byte[] previousStart) {
    return new Block(input, rowCount, start, previousStart, columns, packed);
  }

  /**
   * In a table that is in order, whether this block is known to come next after the one with that
   * start.
   */
  public boolean follows(byte[] otherStart) {
    return previous.length > 0 && Arrays.equals(previous, otherStart);
  }

  /** Whether {@link #columns} costs nothing. */
  public boolean hasColumns() {
    return columns != null;
  }

  public ColumnBatch columns(TableSchema table) {
    if (columns != null) {
      return columns;
    }
    byte[] bytes = bytes();
    int[] starts = new int[rowCount];
    for (int row = 0, at = 0; row < rowCount; row++) {
      starts[row] = at + HEADER + (int) INTS.get(bytes, at);
      at = starts[row] + (int) INTS.get(bytes, at + Integer.BYTES);
    }
    return new ColumnBatch(
        rowCount,
        IntStream.range(0, table.width())
            .mapToObj(field -> Transposition.readColumn(table, field, bytes, starts, rowCount))
            .toList());
  }

  /** The packed rows. */
  public byte[] bytes() {
    if (packed == null) {
      packed = pack(requireNonNull(columns));
    }
    return packed;
  }

  private byte[] pack(ColumnBatch batch) {
    int[] sizes = Transposition.rowSizes(batch);
    int[] starts = new int[rowCount];
    int end = 0;
    for (int row = 0; row < rowCount; row++) {
      starts[row] = end + HEADER + start.length;
      end = Math.addExact(starts[row], sizes[row]);
    }
    byte[] bytes = new byte[end];
    int prefix = start.length - Long.BYTES;
    long first = (long) COUNTERS.get(start, prefix);
    for (int row = 0; row < rowCount; row++) {
      int position = starts[row] - start.length;
      INTS.set(bytes, position - HEADER, start.length);
      INTS.set(bytes, position - Integer.BYTES, sizes[row]);
      if (prefix > 0) {
        System.arraycopy(start, 0, bytes, position, prefix);
      }
      COUNTERS.set(bytes, position + prefix, first + row);
    }
    Transposition.writeRows(batch, bytes, starts);
    return bytes;
  }

  public Cursor cursor(int width) {
    return new Cursor(input, bytes(), width);
  }

  /** The whole block, in the form that it came in. */
  public byte[] encode() {
    DataOutputSerializer target =
        new DataOutputSerializer(
            start.length
                + previous.length
                + 32
                + (columns != null ? columns.sizeInBytes() : bytes().length));
    try {
      new Serializer().serialize(this, target);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return target.getSharedBuffer();
  }

  public static Block decode(byte[] encoded) {
    try {
      return new Serializer().deserialize(new DataInputDeserializer(encoded));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
    public Block take(int input) {
      Block block =
          new Block(input, rowCount, size == bytes.length ? bytes : Arrays.copyOf(bytes, size));
      // The room that one huge row took is not kept.
      if (size == bytes.length || size > 8 * FULL_BYTES) {
        bytes = new byte[2 * FULL_BYTES];
      }
      size = 0;
      rowCount = 0;
      return block;
    }
  }

  /** Writes a block as it is. */
  public static final class Serializer extends RecordSerializer<Block> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(Block block, DataOutputView target) throws IOException {
      target.writeInt(block.input);
      writeBytes(block.previous, target);
      target.writeBoolean(block.columns != null);
      if (block.columns == null) {
        target.writeInt(block.rowCount);
        writeBytes(block.bytes(), target);
      } else {
        writeBytes(block.start, target);
        writeBytes(block.columns.toBytes(), target);
      }
    }

    @Override
    public Block deserialize(DataInputView source) throws IOException {
      int input = source.readInt();
      byte[] previous = readBytes(source);
      if (!source.readBoolean()) {
        return new Block(input, source.readInt(), readBytes(source)).after(previous);
      }
      byte[] start = readBytes(source);
      ColumnBatch columns = ColumnBatch.fromBytes(readBytes(source));
      return new Block(input, columns.rowCount(), start, previous, columns, null);
    }
  }
}

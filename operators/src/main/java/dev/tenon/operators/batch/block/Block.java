package dev.tenon.operators.batch.block;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.RecordSerializer;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Many rows of one table as columns, which Flink handles as one record.
 *
 * <p>Each row has a position: eight bytes or more, whose unsigned order is the table's row order.
 * No two rows of a table share a position, and no position is a prefix of another, so a step may
 * make its own by putting its inputs' positions one after the other. A block that is an unbroken
 * stretch of its table need not list them: they then count up in the last eight bytes.
 */
public final class Block {
  public static final TypeInformation<Block> TYPE = new Serializer().typeOf(Block.class);

  private static final byte[] NONE = {};

  private final int input;
  private final ColumnBatch columns;
  private final byte[] start;
  private final @Nullable KeyVector listed;
  private final byte[] previous;

  private Block(
      int input, ColumnBatch columns, byte[] start, @Nullable KeyVector listed, byte[] previous) {
    this.input = input;
    this.columns = columns;
    this.start = start;
    this.listed = listed;
    this.previous = previous;
  }

  /**
   * An unbroken stretch. Each row's position is the prefix and then its number, counted from {@code
   * first}.
   *
   * @param input which of a source's inputs the rows are from; 0 where it has only one
   */
  public static Block of(int input, ColumnBatch columns, byte[] prefix, long first) {
    byte[] start = Arrays.copyOf(prefix, prefix.length + Long.BYTES);
    ByteBuffer.wrap(start).putLong(prefix.length, first);
    return new Block(input, columns, start, null, NONE);
  }

  /** Rows at any positions. */
  public static Block at(KeyVector positions, ColumnBatch columns) {
    return new Block(
        0, columns, columns.rowCount() == 0 ? NONE : positions.bytes(0), positions, NONE);
  }

  /**
   * The size of a block of so many columns: enough to make a call for each column cheap, and mostly
   * little enough to stay in the cache.
   */
  public static int usualBytes(int width) {
    return Math.max(128 << 10, Math.min(64 * Long.BYTES * width, 4 << 20));
  }

  public int input() {
    return input;
  }

  public int rowCount() {
    return columns.rowCount();
  }

  public ColumnBatch columns() {
    return columns;
  }

  /** The position of the first row. */
  public byte[] start() {
    return start;
  }

  public KeyVector positions() {
    if (listed != null) {
      return listed;
    }
    long first = firstNumber();
    if (start.length == Long.BYTES) {
      long[] heads = new long[rowCount()];
      for (int row = 0; row < heads.length; row++) {
        heads[row] = (first + row) ^ Long.MIN_VALUE;
      }
      return new KeyVector(heads, null);
    }
    return KeyVector.of(
        rowCount(),
        (row, position) -> {
          position.putBytes(start, 0, start.length - Long.BYTES);
          position.putLong((first + row) ^ Long.MIN_VALUE);
          return true;
        });
  }

  private long firstNumber() {
    return ByteBuffer.wrap(start).getLong(start.length - Long.BYTES);
  }

  /** Other rows, no more than it had, at the positions of its first ones. */
  public Block withColumns(ColumnBatch other) {
    return new Block(input, other, start, listed, previous);
  }

  /** Some of the rows, in their order, in the same place in the table. */
  public Block select(int[] rows, int count) {
    ColumnBatch selected = columns.gather(rows, count);
    return listed == null
        ? withColumns(selected)
        : at(listed.gather(rows, count), selected).ofInput(input);
  }

  /** The rows from one up to another, at their positions. */
  public Block slice(int from, int to) {
    ColumnBatch rows = columns.slice(from, to);
    return listed == null
        ? of(input, rows, Arrays.copyOf(start, start.length - Long.BYTES), firstNumber() + from)
        : at(listed.slice(from, to), rows).ofInput(input);
  }

  /** The same rows, with some bytes before each position. */
  public Block prefixed(byte[] prefix) {
    if (listed == null) {
      byte[] longer = Arrays.copyOf(prefix, prefix.length + start.length);
      System.arraycopy(start, 0, longer, prefix.length, start.length);
      return new Block(input, columns, longer, null, NONE);
    }
    KeyVector own = listed;
    KeyVector longer =
        KeyVector.of(
            rowCount(),
            (row, position) -> {
              position.putBytes(prefix, 0, prefix.length);
              own.appendTo(row, position);
              return true;
            });
    return at(longer, columns).ofInput(input);
  }

  public Block ofInput(int other) {
    return new Block(other, columns, start, listed, previous);
  }

  /** The same block, known to come next after the one that starts at this position. */
  public Block after(byte[] previousStart) {
    return new Block(input, columns, start, listed, previousStart);
  }

  /**
   * In a table that is in order, whether this block is known to come next after the one with that
   * start.
   */
  public boolean follows(byte[] otherStart) {
    return previous.length > 0 && Arrays.equals(previous, otherStart);
  }

  public Cursor cursor() {
    return new Cursor(this);
  }

  /** The whole block as bytes. */
  public byte[] encode() {
    KeyedBatch rows = new KeyedBatch(input, listed == null ? List.of() : List.of(listed), columns);
    byte[] encoded = rows.encode(2 * Integer.BYTES + start.length + previous.length);
    ByteBuffer.wrap(encoded).putInt(start.length).put(start).putInt(previous.length).put(previous);
    return encoded;
  }

  /** Reads what {@link #encode} gave, and keeps it as a heap. */
  public static Block decode(byte[] encoded) {
    ByteBuffer header = ByteBuffer.wrap(encoded);
    byte[] start = new byte[header.getInt()];
    byte[] previous = new byte[header.get(start).getInt()];
    KeyedBatch rows = KeyedBatch.decode(encoded, header.get(previous).position());
    return new Block(
        rows.input(), rows.rows(), start, rows.keys().isEmpty() ? null : rows.key(), previous);
  }

  /** Walks a block a row at a time. */
  public static final class Cursor {
    private final Block block;
    private final PackedRows rows;
    private @Nullable KeyVector positions;
    private int current = -1;

    private Cursor(Block block) {
      this.block = block;
      this.rows = new PackedRows(block.columns);
    }

    public boolean next() {
      return ++current < block.rowCount();
    }

    /** The current row. The same object is pointed at each row in turn. */
    public BinaryRowData row() {
      return rows.row(current);
    }

    public void appendPosition(KeyBuffer target) {
      positions().appendTo(current, target);
    }

    /** A copy of the current row's position. */
    public byte[] position() {
      return positions().bytes(current);
    }

    private KeyVector positions() {
      positions = positions == null ? block.positions() : positions;
      return positions;
    }
  }

  /** Makes blocks of rows that come one at a time, each with its position. */
  public static final class Builder {
    private final RowCollector rows;
    private KeyVector.Builder positions = new KeyVector.Builder(0);

    public Builder(TableSchema table) {
      rows = new RowCollector(table);
    }

    public void add(byte[] position, int offset, int length, BinaryRowData row) {
      positions.add(position, offset, length);
      rows.add(row);
    }

    void add(KeyVector position, int index, BinaryRowData row) {
      positions.add(position, index, index + 1);
      rows.add(row);
    }

    public boolean isEmpty() {
      return rows.isEmpty();
    }

    /** Whether the block is large enough to send. */
    public boolean isFull() {
      return rows.isFull() || positions.bytes() >= usualBytes(1);
    }

    /** Returns the rows added so far, and starts a new block. */
    public Block take() {
      Block block = at(positions.vector(), rows.take());
      positions = new KeyVector.Builder(block.rowCount());
      return block;
    }
  }

  /** Writes a block as it is. */
  public static final class Serializer extends RecordSerializer<Block> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(Block block, DataOutputView target) throws IOException {
      writeBytes(block.encode(), target);
    }

    @Override
    public Block deserialize(DataInputView source) throws IOException {
      return decode(readBytes(source));
    }
  }
}

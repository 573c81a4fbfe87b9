package dev.tenon.operators.batch.block;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.operators.rows.RecordSerializer;
import dev.tenon.operators.rows.VectorBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Rows with the keys by which they sort, as columns.
 *
 * @param input which of a step's inputs they are from
 * @param keys the first decides where a row goes, and each later one orders the rows that tie
 *     before it. Where rows keep their positions, those are the last
 */
public record KeyedBatch(int input, List<KeyVector> keys, ColumnBatch rows) {
  public static final TypeInformation<KeyedBatch> TYPE = new Serializer().typeOf(KeyedBatch.class);

  private static final int HEADER = Integer.BYTES + 1;

  /** A block's rows, by some keys and then their positions. */
  public static KeyedBatch of(Block block, KeyVector... keys) {
    List<KeyVector> all = new ArrayList<>(List.of(keys));
    all.add(block.positions());
    return new KeyedBatch(block.input(), all, block.columns());
  }

  public int rowCount() {
    return rows.rowCount();
  }

  /** The first key. */
  public KeyVector key() {
    return keys.get(0);
  }

  public KeyVector positions() {
    return keys.get(keys.size() - 1);
  }

  public KeyedBatch withRows(ColumnBatch other) {
    return new KeyedBatch(input, keys, other);
  }

  /** Compares two rows by all their keys. */
  public int compare(int row, KeyedBatch other, int otherRow) {
    int order = 0;
    for (int key = 0; order == 0 && key < keys.size(); key++) {
      order = keys.get(key).compare(row, other.keys.get(key), otherRow);
    }
    return order;
  }

  public KeyedBatch gather(int[] some, int count) {
    int same = 0;
    while (same < count && some[same] == same) {
      same++;
    }
    if (same == count) {
      return slice(0, count);
    }
    List<KeyVector> taken = new ArrayList<>(keys.size());
    for (KeyVector key : keys) {
      taken.add(key.gather(some, count));
    }
    return new KeyedBatch(input, taken, rows.gather(some, count));
  }

  /**
   * A batch for each list of rows. It gathers one column for all of them before the next, so that
   * the column stays in the cache.
   */
  public List<KeyedBatch> gatherEach(int[][] parts) {
    List<KeyedBatch> batches = new ArrayList<>(parts.length);
    for (int[] part : parts) {
      batches.add(
          new KeyedBatch(
              input, new ArrayList<>(), new ColumnBatch(part.length, new ArrayList<>())));
    }
    for (KeyVector key : keys) {
      for (int part = 0; part < parts.length; part++) {
        batches.get(part).keys.add(key.gather(parts[part], parts[part].length));
      }
    }
    for (ColumnVector vector : rows.vectors()) {
      for (int part = 0; part < parts.length; part++) {
        batches.get(part).rows.vectors().add(vector.gather(parts[part], parts[part].length));
      }
    }
    return batches;
  }

  public KeyedBatch slice(int from, int to) {
    List<KeyVector> taken = new ArrayList<>(keys.size());
    for (KeyVector key : keys) {
      taken.add(key.slice(from, to));
    }
    return new KeyedBatch(input, taken, rows.slice(from, to));
  }

  /** The rows that have a first key. */
  public KeyedBatch withoutAbsent() {
    KeyVector key = key();
    if (!key.hasAbsent(rowCount())) {
      return this;
    }
    int[] present = new int[rowCount()];
    int count = 0;
    for (int row = 0; row < present.length; row++) {
      present[count] = row;
      count += key.isAbsent(row) ? 0 : 1;
    }
    return gather(present, count);
  }

  /** The rows in batches of about the usual size. */
  public List<KeyedBatch> split() {
    return split(Block.usualBytes(rows.vectors().size()));
  }

  /** The rows in batches of about a size or less, but for single rows that are larger. */
  public List<KeyedBatch> split(long bytes) {
    long parts = Math.min(rowCount(), (sizeInBytes() + bytes / 2) / bytes);
    if (parts <= 1) {
      return List.of(this);
    }
    List<KeyedBatch> all = new ArrayList<>();
    for (long part = 0; part < parts; part++) {
      all.addAll(
          slice((int) (rowCount() * part / parts), (int) (rowCount() * (part + 1) / parts))
              .split(bytes));
    }
    return all;
  }

  /** The size of what {@link #encode} gives. */
  public int sizeInBytes() {
    return HEADER + flat().sizeInBytes();
  }

  /** All vectors as one batch: each key's tails, if it has any, and heads; then the rows. */
  private ColumnBatch flat() {
    List<ColumnVector> vectors = new ArrayList<>();
    for (KeyVector key : keys) {
      if (key.tails() != null) {
        vectors.add(key.tails());
      }
      vectors.add(
          new ColumnVector(
              FieldStorage.IN_SLOT,
              key.heads(),
              null,
              ColumnVector.NO_NANOS,
              ColumnVector.NO_HEAP));
    }
    vectors.addAll(rows.vectors());
    return new ColumnBatch(rowCount(), vectors);
  }

  public byte[] encode() {
    return encode(0);
  }

  /** Leaves some bytes at the start to the caller. */
  byte[] encode(int start) {
    byte[] bytes = flat().toBytes(start + HEADER);
    ByteBuffer.wrap(bytes).position(start).putInt(input).put((byte) keys.size());
    return bytes;
  }

  /** Reads what {@link #encode} gave, and keeps it as a heap. */
  public static KeyedBatch decode(byte[] bytes) {
    return decode(bytes, 0);
  }

  static KeyedBatch decode(byte[] bytes, int start) {
    ColumnBatch flat = ColumnBatch.fromBytes(bytes, start + HEADER);
    List<KeyVector> keys = new ArrayList<>();
    int next = 0;
    while (keys.size() < bytes[start + Integer.BYTES]) {
      ColumnVector tails =
          flat.vector(next).storage() == FieldStorage.BYTES ? flat.vector(next++) : null;
      keys.add(new KeyVector(flat.vector(next++).slots(), tails));
    }
    return new KeyedBatch(
        ByteBuffer.wrap(bytes).getInt(start),
        keys,
        new ColumnBatch(flat.rowCount(), flat.vectors().subList(next, flat.vectors().size())));
  }

  /** Copies the rows of batches of one input into one batch. */
  public static final class Builder {
    private final int input;
    private final List<KeyVector.Builder> keys;
    private final List<VectorBuilder> columns;
    private int rowCount;

    /** Takes a batch of the same kind as those to come, and how many rows to make room for. */
    public Builder(KeyedBatch like, int capacity) {
      input = like.input;
      keys = like.keys.stream().map(key -> new KeyVector.Builder(capacity)).toList();
      columns =
          like.rows.vectors().stream()
              .map(vector -> new VectorBuilder(vector.storage(), capacity))
              .toList();
    }

    public Builder add(KeyedBatch batch, int from, int to) {
      for (int key = 0; key < keys.size(); key++) {
        keys.get(key).add(batch.keys.get(key), from, to);
      }
      for (int column = 0; column < columns.size(); column++) {
        columns.get(column).add(batch.rows.vector(column), from, to);
      }
      rowCount += to - from;
      return this;
    }

    /** The memory that the rows take. */
    public long bytes() {
      long bytes = 0;
      for (KeyVector.Builder key : keys) {
        bytes += key.bytes();
      }
      for (VectorBuilder column : columns) {
        bytes += column.bytes();
      }
      return bytes;
    }

    public KeyedBatch batch() {
      return new KeyedBatch(
          input,
          keys.stream().map(KeyVector.Builder::vector).toList(),
          new ColumnBatch(rowCount, columns.stream().map(VectorBuilder::vector).toList()));
    }
  }

  /** Writes a batch as it is. */
  public static final class Serializer extends RecordSerializer<KeyedBatch> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(KeyedBatch batch, DataOutputView target) throws IOException {
      writeBytes(batch.encode(), target);
    }

    @Override
    public KeyedBatch deserialize(DataInputView source) throws IOException {
      return decode(readBytes(source));
    }
  }
}

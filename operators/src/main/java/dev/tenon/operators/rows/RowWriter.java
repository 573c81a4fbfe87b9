package dev.tenon.operators.rows;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.apache.flink.table.data.writer.BinaryWriter;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Builds binary rows of one table, mostly by copying fields from other rows without decoding them.
 * A field that is not written is null. Rows with equal values have equal bytes, as long as their
 * fields are written from left to right.
 */
public final class RowWriter {

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final LogicalType[] types;
  private final FieldStorage[] storage;
  private final @Nullable TypeSerializer<?>[] serializers;
  private final byte[] allNull;
  private final int slots;
  private final BinaryRowData row;
  private final BinaryRowData single = new BinaryRowData(1);
  private final BinaryRowWriter singleWriter = new BinaryRowWriter(single);
  private byte[] bytes;
  private MemorySegment[] segments;
  private int size;

  public RowWriter(TableSchema table) {
    int width = table.width();
    types = table.columns().stream().map(Column::storedType).toArray(LogicalType[]::new);
    storage = table.columns().stream().map(FieldStorage::of).toArray(FieldStorage[]::new);
    serializers = new TypeSerializer<?>[width];
    slots = BinaryRowData.calculateBitSetWidthInBytes(width);
    allNull = new byte[BinaryRowData.calculateFixPartSizeInBytes(width)];
    for (int field = 0; field < width; field++) {
      allNull[1 + (field >> 3)] |= (byte) (1 << (field & 7));
    }
    row = new BinaryRowData(width);
    bytes = new byte[allNull.length + 256];
    segments = new MemorySegment[] {MemorySegmentFactory.wrap(bytes)};
  }

  /** Starts a row in which every field is null. */
  public void start() {
    System.arraycopy(allNull, 0, bytes, 0, allNull.length);
    size = allNull.length;
  }

  /** Copies a field of the same stored type from a row that lies in one array. */
  public void copy(int field, BinaryRowData source, int sourceField) {
    copy(
        field,
        source.getSegments()[0].getArray(),
        source.getOffset(),
        slotsOffset(source),
        sourceField);
  }

  /** Copies several fields, each from {@code sourceFields[i]} to {@code fields[i]}. */
  void copy(int[] fields, BinaryRowData source, int[] sourceFields) {
    byte[] array = source.getSegments()[0].getArray();
    int offset = source.getOffset();
    int sourceSlots = slotsOffset(source);
    for (int i = 0; i < fields.length; i++) {
      copy(fields[i], array, offset, sourceSlots, sourceFields[i]);
    }
  }

  private static int slotsOffset(BinaryRowData row) {
    return row.getOffset() + BinaryRowData.calculateBitSetWidthInBytes(row.getArity());
  }

  private void copy(int field, byte[] source, int offset, int sourceSlots, int sourceField) {
    if ((source[offset + 1 + (sourceField >> 3)] & (1 << (sourceField & 7))) != 0) {
      return;
    }
    long slot = (long) LONGS.get(source, sourceSlots + 8 * sourceField);
    FieldStorage kind = storage[field];
    if (kind == FieldStorage.BYTES ? slot >= 0 : kind != FieldStorage.IN_SLOT) {
      int length =
          kind == FieldStorage.BYTES ? (int) slot : kind == FieldStorage.WIDE_DECIMAL ? 16 : 8;
      int start = reserve(length);
      System.arraycopy(source, offset + (int) (slot >> 32), bytes, start, length);
      slot = ((long) start << 32) | (slot & 0xffffffffL);
    }
    setSlot(field, slot);
  }

  /** Copies a value of the same stored type from a column. */
  public void copy(int field, ColumnVector source, int sourceRow) {
    if (source.isNull(sourceRow)) {
      return;
    }
    long slot = source.slots()[sourceRow];
    if (storage[field] == FieldStorage.WIDE_TIMESTAMP) {
      int offset = reserve(Long.BYTES);
      LONGS.set(bytes, offset, slot);
      slot = (long) offset << 32 | source.nanos()[sourceRow];
    } else if (source.isOnHeap(slot)) {
      boolean decimal = storage[field] == FieldStorage.WIDE_DECIMAL;
      int start = reserve(decimal ? 16 : (int) slot);
      if (decimal) {
        LONGS.set(bytes, start, 0L);
      }
      System.arraycopy(source.heap(), (int) (slot >> 32), bytes, start, (int) slot);
      slot = ((long) start << 32) | (int) slot;
    }
    setSlot(field, slot);
  }

  /** Sets a string field from UTF-8, or a binary field. */
  public void setBytes(int field, byte[] source, int offset, int length) {
    if (length <= 7) {
      setSlot(field, FieldStorage.inline(source, offset, length));
    } else {
      int start = reserve(length);
      System.arraycopy(source, offset, bytes, start, length);
      setSlot(field, (long) start << 32 | length);
    }
  }

  /** Sets a BIGINT field. */
  public void setLong(int field, long value) {
    setSlot(field, value);
  }

  /** Sets an INT, DATE or TIME field. */
  public void setInt(int field, int value) {
    setSlot(field, value & 0xffffffffL);
  }

  public void setDouble(int field, double value) {
    setSlot(field, Double.doubleToLongBits(value));
  }

  /** Sets a field to one of Flink's internal values; null leaves it null. */
  public void set(int field, @Nullable Object value) {
    if (value instanceof Long number) {
      setLong(field, number);
    } else if (value instanceof Integer number) {
      setInt(field, number);
    } else if (value instanceof Double number) {
      setDouble(field, number);
    } else if (value instanceof StringData text) {
      byte[] utf8 = text.toBytes();
      setBytes(field, utf8, 0, utf8.length);
    } else if (value instanceof TimestampData time) {
      setTimestamp(field, time.getMillisecond(), time.getNanoOfMillisecond());
    } else if (value != null) {
      if (serializers[field] == null) {
        serializers[field] = InternalSerializers.create(types[field]);
      }
      singleWriter.reset();
      singleWriter.writeLong(0, 0);
      BinaryWriter.write(singleWriter, 0, value, types[field], serializers[field]);
      singleWriter.complete();
      copy(field, single, 0);
    }
  }

  public void setTimestamp(int field, long millis, int nanosOfMilli) {
    if (storage[field] == FieldStorage.IN_SLOT) {
      setSlot(field, millis);
    } else {
      int offset = reserve(Long.BYTES);
      LONGS.set(bytes, offset, millis);
      setSlot(field, (long) offset << 32 | nanosOfMilli);
    }
  }

  /** The row, which is valid until the next {@link #start}. */
  public BinaryRowData finish() {
    row.pointTo(segments, 0, size);
    return row;
  }

  /** A copy of the row's bytes. */
  public byte[] toBytes() {
    return Arrays.copyOf(bytes, size);
  }

  /** Whether {@link #toBytes} would give these. */
  public boolean hasBytes(byte[] other) {
    return Arrays.equals(bytes, 0, size, other, 0, other.length);
  }

  private void setSlot(int field, long slot) {
    bytes[1 + (field >> 3)] &= (byte) ~(1 << (field & 7));
    LONGS.set(bytes, slots + 8 * field, slot);
  }

  /** Makes room after the row's head, padded with zeros to eight bytes. */
  private int reserve(int length) {
    int offset = size;
    size += (length + 7) & ~7;
    if (size > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size, 2 * bytes.length));
      segments = new MemorySegment[] {MemorySegmentFactory.wrap(bytes)};
    }
    if (size > offset) {
      LONGS.set(bytes, size - 8, 0L);
    }
    return offset;
  }
}

package dev.tenon.jobs.file.parquet;

import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.Provenance;
import dev.tenon.schemas.Times;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Turns {@linkplain PageValues stored values} into a vector of their column's type, in place. It
 * gives what {@link LeafNode#decode} would, and leaves that to refuse a value or find an infinity.
 */
final class SlotConversion {
  private static final int DIGITS_IN_LONG = 18;

  private final LeafNode leaf;
  private final PrimitiveTypeName stored;
  private final FieldStorage storage;
  private int at;

  SlotConversion(PrimitiveType type) {
    this.leaf = LeafNode.of(type);
    this.stored = type.getPrimitiveTypeName();
    this.storage = FieldStorage.of(Column.of("", leaf.type()));
  }

  /** Whether values of this type need no object on their way. */
  static boolean exists(PrimitiveType type) {
    LogicalType read = LeafNode.of(type).type();
    PrimitiveTypeName stored = type.getPrimitiveTypeName();
    return switch (read.getTypeRoot()) {
      case VARCHAR -> stored == PrimitiveTypeName.BINARY;
      case FLOAT -> stored == PrimitiveTypeName.FLOAT;
      case DECIMAL ->
          ((DecimalType) read).getPrecision() <= DIGITS_IN_LONG
              || LeafNode.provenance(type) instanceof Provenance.Unsigned;
      default -> stored != PrimitiveTypeName.INT96;
    };
  }

  /** The row of the latest value that was refused. */
  int refusedAt() {
    return at;
  }

  /** A null has the slot 0, before and after. */
  ColumnVector apply(long[] slots, boolean @Nullable [] nulls, byte[] heap) {
    int[] nanos = ColumnVector.nanosFor(storage, slots.length);
    if (storage == FieldStorage.WIDE_DECIMAL) {
      return new ColumnVector(storage, slots, nulls, nanos, widenUnsigned(slots, nulls));
    }
    switch (leaf.type().getTypeRoot()) {
      case TINYINT -> mask(slots, 0xff);
      case SMALLINT -> mask(slots, 0xffff);
      case DOUBLE -> unifyNaNs(slots);
      case DATE -> Arrays.setAll(slots, i -> Integer.toUnsignedLong(EpochUnit.day((int) slots[i])));
      case DECIMAL -> decimals(slots, heap);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> times(slots, nanos);
      default -> {}
    }
    return new ColumnVector(
        storage, slots, nulls, nanos, storage == FieldStorage.BYTES ? heap : ColumnVector.NO_HEAP);
  }

  /**
   * Returns a heap with each number as Flink keeps a wide decimal: signed, big-endian, shortest.
   */
  private static byte[] widenUnsigned(long[] slots, boolean @Nullable [] nulls) {
    int width = Long.BYTES + 1;
    byte[] heap = new byte[width * slots.length];
    for (int i = 0; i < slots.length; i++) {
      LittleEndian.putLong(heap, i * width + 1, Long.reverseBytes(slots[i]));
      int length = (Long.SIZE - Long.numberOfLeadingZeros(slots[i])) / Byte.SIZE + 1;
      slots[i] =
          nulls != null && nulls[i]
              ? 0
              : (long) ((i + 1) * width - length) << Integer.SIZE | length;
    }
    return heap;
  }

  private static void mask(long[] slots, long bits) {
    for (int i = 0; i < slots.length; i++) {
      slots[i] &= bits;
    }
  }

  private static void unifyNaNs(long[] slots) {
    long infinity = Double.doubleToRawLongBits(Double.POSITIVE_INFINITY);
    for (int i = 0; i < slots.length; i++) {
      if ((slots[i] & Long.MAX_VALUE) > infinity) {
        slots[i] = Double.doubleToLongBits(Double.NaN);
      }
    }
  }

  private void times(long[] slots, int[] nanos) {
    EpochUnit unit = EpochUnit.of(leaf.type());
    long perMilli = unit == EpochUnit.MILLIS ? 1 : unit == EpochUnit.MICROS ? 1000 : 1_000_000;
    // Every count within these is an ordinary time, whatever the unit.
    long greatest =
        unit == EpochUnit.NANOS
            ? Long.MAX_VALUE - 1
            : -Times.NEGATIVE_INFINITY.getMillisecond() / 2 * perMilli;
    for (int i = 0; i < slots.length; i++) {
      long count = slots[i];
      if (count > greatest || count < -greatest) {
        at = i;
        TimestampData time = unit.time(count);
        slots[i] = time.getMillisecond();
        if (unit != EpochUnit.MILLIS) {
          nanos[i] = time.getNanoOfMillisecond();
        }
      } else if (unit == EpochUnit.MICROS) {
        slots[i] = Math.floorDiv(count, 1000L);
        nanos[i] = (int) (count - slots[i] * 1000) * 1000;
      } else if (unit == EpochUnit.NANOS) {
        slots[i] = Math.floorDiv(count, 1_000_000L);
        nanos[i] = (int) (count - slots[i] * 1_000_000);
      }
    }
  }

  private void decimals(long[] slots, byte[] heap) {
    long limit = BigInteger.TEN.pow(((DecimalType) leaf.type()).getPrecision()).longValue();
    for (at = 0; at < slots.length; at++) {
      long unscaled =
          switch (stored) {
            case INT32 -> (int) slots[at];
            case INT64 -> slots[at];
            default -> bigEndian(slots[at], heap);
          };
      slots[at] = unscaled < limit && unscaled > -limit ? unscaled : decode(unscaled);
    }
  }

  private long bigEndian(long slot, byte[] heap) {
    int length = ColumnVector.lengthOf(slot);
    if (slot <= 0) {
      return length == 0 ? 0 : Long.reverseBytes(slot) >> (Long.SIZE - length * Byte.SIZE);
    }
    int start = (int) (slot >> Integer.SIZE);
    return length == Long.BYTES
        ? Long.reverseBytes(LittleEndian.getLong(heap, start))
        : decode(Binary.fromConstantByteArray(heap, start, length));
  }

  private long decode(Object unscaled) {
    return ((DecimalData) leaf.decode().apply(unscaled)).toUnscaledLong();
  }
}

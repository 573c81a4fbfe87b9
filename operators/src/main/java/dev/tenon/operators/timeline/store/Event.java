package dev.tenon.operators.timeline.store;

import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.series.TimedRow;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * A row or a reminder at a point in time, as a view of the bytes in which it travels and is stored.
 * A view is pointed at one event after another, so whoever is handed one must not keep it. Events
 * order by time, kind, partition and offset.
 *
 * <pre>
 * 8 bytes  milliseconds
 * 8        nanoseconds (20 bits), kind (2), partition + 1 (32), flags (2)
 * 8        offset
 * 4, 4     lengths of the key and the binary row, which follow
 * </pre>
 */
public final class Event implements Comparable<Event>, TimedRow {
  /** What happens, in the order in which events of one time are taken. */
  public enum Kind {
    /** A row that others are matched with. */
    VERSION,
    /** A row that leads to a result. */
    ROW,
    /** Something has waited as long as it may. */
    DEADLINE,
    /** A key's state may be of no more use. */
    REVIEW
  }

  public static final int DELETE = 1;
  public static final int NULL_KEY = 2;
  static final int HEADER = 32;
  public static final long NO_TIME = Long.MIN_VALUE;
  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final int RANK_AT = 8;
  static final int OFFSET_AT = 16;
  static final int KEY_LENGTH_AT = 24;
  static final int ROW_LENGTH_AT = 28;

  private static final int FLAG_BITS = 2;
  private static final int KIND_SHIFT = 34;
  private static final int NANOS_SHIFT = 36;
  private static final Kind[] KINDS = Kind.values();

  private final MapKey key = new MapKey();
  private byte[] bytes = {};
  private int start;
  private long millis;
  private long rank;
  private boolean keyIsRead;

  /** Shows the event that an {@link EventBuffer} wrote at this place, and returns this view. */
  public Event pointTo(byte[] array, int at) {
    bytes = array;
    start = at;
    millis = (long) LONGS.get(array, at);
    rank = (long) LONGS.get(array, at + RANK_AT);
    keyIsRead = false;
    return this;
  }

  byte[] bytes() {
    return bytes;
  }

  int start() {
    return start;
  }

  public static long rank(int nanos, Kind kind, int partition, int flags) {
    return (long) nanos << NANOS_SHIFT
        | (long) kind.ordinal() << KIND_SHIFT
        | Integer.toUnsignedLong(partition + 1) << FLAG_BITS
        | flags;
  }

  public boolean hasTime() {
    return millis != NO_TIME;
  }

  public long millis() {
    return millis;
  }

  /** The nanoseconds past {@link #millis}. */
  public int nanos() {
    return (int) (rank >>> NANOS_SHIFT);
  }

  public TimestampData time() {
    return TimestampData.fromEpochMillis(millis, nanos());
  }

  @Override
  public TimestampData point() {
    return time();
  }

  /** A copy at another time. */
  public Event at(TimestampData time) {
    byte[] copy = Arrays.copyOfRange(bytes, start, end());
    long otherFields = rank & ((1L << NANOS_SHIFT) - 1);
    LONGS.set(copy, 0, time.getMillisecond());
    LONGS.set(copy, RANK_AT, (long) time.getNanoOfMillisecond() << NANOS_SHIFT | otherFields);
    return new Event().pointTo(copy, 0);
  }

  /** A copy under a key, for an event that was stored without it. */
  public Event withKey(MapKey owner) {
    byte[] copy = new byte[HEADER + owner.length() + rowLength()];
    System.arraycopy(bytes, start, copy, 0, HEADER);
    INTS.set(copy, KEY_LENGTH_AT, owner.length());
    owner.copyTo(copy, HEADER);
    System.arraycopy(bytes, rowStart(), copy, HEADER + owner.length(), rowLength());
    return new Event().pointTo(copy, 0);
  }

  public boolean hasTimeOf(Event other) {
    return millis == other.millis && nanos() == other.nanos();
  }

  public Kind kind() {
    return KINDS[(int) (rank >>> KIND_SHIFT) & 3];
  }

  @Override
  public boolean isDelete() {
    return (rank & DELETE) != 0;
  }

  public boolean hasNullKey() {
    return (rank & NULL_KEY) != 0;
  }

  /** The partition that the row was read from, or -1 for a computed row. */
  public int partition() {
    return (int) (rank >>> FLAG_BITS) - 1;
  }

  /** The row's offset in its partition, or for a computed row its place in order of arrival. */
  public long offset() {
    return (long) LONGS.get(bytes, start + OFFSET_AT);
  }

  public void arrivedAs(long number) {
    LONGS.set(bytes, start + OFFSET_AT, number);
  }

  /** Valid while this view shows the event. */
  public MapKey key() {
    if (!keyIsRead) {
      key.pointTo(bytes, start + HEADER, rowStart() - start - HEADER);
      keyIsRead = true;
    }
    return key;
  }

  @Override
  public BinaryRowData row(RowView view) {
    return view.of(bytes, rowStart(), rowLength());
  }

  /** Where the bytes after this event start. */
  public int end() {
    return rowStart() + rowLength();
  }

  int rowStart() {
    return start + HEADER + (int) INTS.get(bytes, start + KEY_LENGTH_AT);
  }

  int rowLength() {
    return (int) INTS.get(bytes, start + ROW_LENGTH_AT);
  }

  @Override
  public int compareTo(Event other) {
    return compare(bytes, start, other.bytes, other.start);
  }

  static int compare(byte[] one, int at, byte[] other, int otherAt) {
    int order = Long.compare((long) LONGS.get(one, at), (long) LONGS.get(other, otherAt));
    if (order == 0) {
      order =
          Long.compare(
              (long) LONGS.get(one, at + RANK_AT) >>> FLAG_BITS,
              (long) LONGS.get(other, otherAt + RANK_AT) >>> FLAG_BITS);
    }
    return order != 0
        ? order
        : Long.compare(
            (long) LONGS.get(one, at + OFFSET_AT), (long) LONGS.get(other, otherAt + OFFSET_AT));
  }
}

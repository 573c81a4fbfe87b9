package dev.tenon.operators.timeline.store;

import java.util.Arrays;

/** A reusable buffer into which events, and the numbers that go with them, are written. */
public final class EventBuffer {
  private static final int FIRST_BYTES = 256;
  private static final int KEPT_BYTES = 32 << 10;

  private byte[] bytes = new byte[FIRST_BYTES];
  private int size;

  /** Reads what {@link #addLong} wrote. */
  public static long longAt(byte[] bytes, int offset) {
    return (long) Event.LONGS.get(bytes, offset);
  }

  /** The buffer itself, of which {@link #size()} bytes are in use. */
  public byte[] array() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public void clear() {
    size = 0;
    if (bytes.length > KEPT_BYTES) {
      bytes = new byte[KEPT_BYTES];
    }
  }

  /** Returns what was written, and clears the buffer. */
  public byte[] take() {
    byte[] written = Arrays.copyOf(bytes, size);
    clear();
    return written;
  }

  public void addLong(long value) {
    int at = reserve(Long.BYTES);
    Event.LONGS.set(bytes, at, value);
  }

  public void addBytes(byte[] source, int start, int length) {
    int at = reserve(length);
    System.arraycopy(source, start, bytes, at, length);
  }

  public void add(long millis, long rank, long offset, byte[] key, int keyLength, byte[] row) {
    int at = reserve(Event.HEADER + keyLength + row.length);
    Event.LONGS.set(bytes, at, millis);
    Event.LONGS.set(bytes, at + Event.RANK_AT, rank);
    Event.LONGS.set(bytes, at + Event.OFFSET_AT, offset);
    Event.INTS.set(bytes, at + Event.KEY_LENGTH_AT, keyLength);
    Event.INTS.set(bytes, at + Event.ROW_LENGTH_AT, row.length);
    System.arraycopy(key, 0, bytes, at + Event.HEADER, keyLength);
    System.arraycopy(row, 0, bytes, at + Event.HEADER + keyLength, row.length);
  }

  public void add(Event event) {
    addBytes(event.bytes(), event.start(), event.end() - event.start());
  }

  /** Adds an event that will be stored under its key, and so need not repeat it. */
  public void addWithoutKey(Event event) {
    int rowLength = event.rowLength();
    int at = reserve(Event.HEADER + rowLength);
    System.arraycopy(event.bytes(), event.start(), bytes, at, Event.HEADER);
    Event.INTS.set(bytes, at + Event.KEY_LENGTH_AT, 0);
    System.arraycopy(event.bytes(), event.rowStart(), bytes, at + Event.HEADER, rowLength);
  }

  private int reserve(int count) {
    int at = size;
    size += count;
    if (size > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size, 2 * bytes.length));
    }
    return at;
  }
}

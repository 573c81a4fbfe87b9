package dev.tenon.operators.timeline.store;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A key of a {@link PagedMap}: a view of bytes that stay where they are, and their hash. */
public final class MapKey {
  static final int HASH_BITS = 30;

  private byte[] bytes = {};
  private int start;
  private int length;
  private int hash;

  MapKey() {}

  public static MapKey of(byte[] bytes) {
    MapKey key = new MapKey();
    key.pointTo(bytes, 0, bytes.length);
    return key;
  }

  static int hash(byte[] bytes, int start, int length) {
    return (int) Sharding.hash(bytes, start, length) & ((1 << HASH_BITS) - 1);
  }

  void pointTo(byte[] array, int from, int count) {
    bytes = array;
    start = from;
    length = count;
    hash = hash(array, from, count);
  }

  int hash() {
    return hash;
  }

  public int length() {
    return length;
  }

  /** A copy of the bytes. */
  public byte[] toBytes() {
    return Arrays.copyOfRange(bytes, start, start + length);
  }

  /** A key that stays as it is when this view moves on. */
  public MapKey copy() {
    return of(toBytes());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MapKey key && length == key.length && isAt(key.bytes, key.start);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  void copyTo(byte[] target, int at) {
    System.arraycopy(bytes, start, target, at, length);
  }

  /** Whether an array has this key's bytes at a place. */
  boolean isAt(byte[] array, int at) {
    int done = 0;
    for (; done + Long.BYTES <= length; done += Long.BYTES) {
      if (EventBuffer.longAt(bytes, start + done) != EventBuffer.longAt(array, at + done)) {
        return false;
      }
    }
    for (; done < length; done++) {
      if (bytes[start + done] != array[at + done]) {
        return false;
      }
    }
    return true;
  }
}

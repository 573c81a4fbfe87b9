package dev.tenon.operators.timeline;

import java.util.Arrays;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Some entries of a {@link PagedMap}, one after the other as they are stored: the lengths of the
 * key and the value, then both. An index of hashes and offsets exists only in memory.
 */
final class MapPage {
  static final int ENTRY_HEADER = 2 * Integer.BYTES;

  private byte[] bytes;
  private int size;
  private int[] index = new int[16];
  private int count;
  private boolean changed;

  /** Takes over the array. */
  MapPage(byte[] stored) {
    bytes = stored;
    while (size < stored.length) {
      addToIndex(hash(bytes, size + ENTRY_HEADER, keyLength(size)), entryLength(size));
    }
  }

  static int hash(byte[] key, int offset, int length) {
    return (int) Sharding.hash(key, offset, length);
  }

  int size() {
    return size;
  }

  long memory() {
    return 64 + bytes.length + 4L * index.length;
  }

  /** The page as it is stored, or null if it has not changed since the last call. */
  byte @Nullable [] takeChanges() {
    byte[] stored = changed ? Arrays.copyOf(bytes, size) : null;
    changed = false;
    return stored;
  }

  /** The number of the key's entry, or -1. */
  int find(int hash, byte[] key) {
    for (int entry = 0; entry < count; entry++) {
      if (index[2 * entry] == hash) {
        int at = index[2 * entry + 1];
        int from = at + ENTRY_HEADER;
        if (Arrays.equals(bytes, from, from + keyLength(at), key, 0, key.length)) {
          return entry;
        }
      }
    }
    return -1;
  }

  byte[] value(int entry) {
    int at = index[2 * entry + 1];
    return Arrays.copyOfRange(bytes, at + ENTRY_HEADER + keyLength(at), at + entryLength(at));
  }

  void put(int hash, byte[] key, byte[] value, int length) {
    int entry = find(hash, key);
    int entryLength = ENTRY_HEADER + key.length + length;
    changed = true;
    if (entry >= 0) {
      int at = index[2 * entry + 1];
      if (entryLength(at) == entryLength) {
        System.arraycopy(value, 0, bytes, at + entryLength - length, length);
        return;
      }
      remove(entry);
    }
    reserve(entryLength);
    Event.INTS.set(bytes, size, key.length);
    Event.INTS.set(bytes, size + Integer.BYTES, length);
    System.arraycopy(key, 0, bytes, size + ENTRY_HEADER, key.length);
    System.arraycopy(value, 0, bytes, size + entryLength - length, length);
    addToIndex(hash, entryLength);
  }

  void remove(int entry) {
    int at = index[2 * entry + 1];
    int length = entryLength(at);
    System.arraycopy(bytes, at + length, bytes, at, size - at - length);
    size -= length;
    count--;
    for (int later = entry; later < count; later++) {
      index[2 * later] = index[2 * later + 2];
      index[2 * later + 1] = index[2 * later + 3] - length;
    }
    changed = true;
  }

  /** Moves the entries whose hashes pass a test to another page. */
  void moveTo(MapPage target, IntPredicate moves) {
    byte[] entries = bytes;
    int[] old = index;
    int oldCount = count;
    int oldSize = size;
    bytes = new byte[0];
    index = new int[16];
    size = 0;
    count = 0;
    for (int entry = 0; entry < oldCount; entry++) {
      int at = old[2 * entry + 1];
      int length = (entry + 1 < oldCount ? old[2 * entry + 3] : oldSize) - at;
      MapPage page = moves.test(old[2 * entry]) ? target : this;
      page.reserve(length);
      System.arraycopy(entries, at, page.bytes, page.size, length);
      page.addToIndex(old[2 * entry], length);
    }
    changed = true;
    target.changed = true;
  }

  private void reserve(int length) {
    if (size + length > bytes.length) {
      bytes = Arrays.copyOf(bytes, size + length + Math.max(256, size / 4));
    }
  }

  private void addToIndex(int hash, int entryLength) {
    if (2 * count == index.length) {
      index = Arrays.copyOf(index, 2 * index.length);
    }
    index[2 * count] = hash;
    index[2 * count + 1] = size;
    count++;
    size += entryLength;
  }

  private int keyLength(int at) {
    return (int) Event.INTS.get(bytes, at);
  }

  private int entryLength(int at) {
    return ENTRY_HEADER + keyLength(at) + (int) Event.INTS.get(bytes, at + Integer.BYTES);
  }
}

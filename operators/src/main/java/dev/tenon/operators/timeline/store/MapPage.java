package dev.tenon.operators.timeline.store;

import java.util.Arrays;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Some entries of a {@link PagedMap}, one after the other as they are stored: the lengths of the
 * key and the value, then both.
 *
 * <p>Only in memory, an open-addressed table has a slot for each entry: its key's hash, its place,
 * and marks that say what the next checkpoint lacks of it.
 */
final class MapPage {
  static final int ENTRY_HEADER = 2 * Integer.BYTES;
  static final int ABSENT = -1;

  private static final int HASH_SHIFT = Long.SIZE - MapKey.HASH_BITS;
  private static final long PLACE = Integer.MAX_VALUE;
  private static final long USED = 1L << 31;

  /** The entry has been set since the last checkpoint. */
  private static final long CHANGED = 1L << 32;

  /** It was not there at the last checkpoint. */
  private static final long NEW = 1L << 33;

  private static final int FIRST_SLOTS = 8;
  private static final int CACHE_LINE = 64;

  private byte[] bytes;
  private long[] slots = new long[FIRST_SLOTS];
  private int mask = FIRST_SLOTS - 1;
  private int size;
  private int count;
  private int changedBytes;
  private boolean differsFromStored;

  /** Takes over the array. */
  MapPage(byte[] stored) {
    bytes = stored;
    while (size < stored.length) {
      long hash = MapKey.hash(bytes, size + ENTRY_HEADER, keyLength(size));
      index(hash << HASH_SHIFT | USED);
    }
  }

  int size() {
    return size;
  }

  long memory() {
    return 80L + bytes.length + (long) Long.BYTES * slots.length;
  }

  /** The size of the entries that have been set since the last checkpoint. */
  int changedBytes() {
    return changedBytes;
  }

  /** The slot of the key's entry, or {@link #ABSENT}. */
  int find(MapKey key) {
    for (int slot = home(key.hash()); slots[slot] != 0; slot = (slot + 1) & mask) {
      if (hashOf(slots[slot]) == key.hash()) {
        int at = placeOf(slots[slot]);
        if (keyLength(at) == key.length() && key.isAt(bytes, at + ENTRY_HEADER)) {
          return slot;
        }
      }
    }
    return ABSENT;
  }

  /** Reads where a search for this hash starts. The result means nothing. */
  int touchSlot(int hash) {
    return (int) slots[home(hash)];
  }

  /** Reads the start of the first entry with this hash. The result means nothing. */
  int touchEntry(int hash) {
    int slot = home(hash);
    while (slots[slot] != 0 && hashOf(slots[slot]) != hash) {
      slot = (slot + 1) & mask;
    }
    int at = placeOf(slots[slot]);
    return slots[slot] == 0 ? 0 : bytes[at] + bytes[Math.min(at + CACHE_LINE, size - 1)];
  }

  void copyValue(int slot, EventBuffer target) {
    int at = placeOf(slots[slot]);
    target.addBytes(bytes, at + ENTRY_HEADER + keyLength(at), valueLength(at));
  }

  boolean isNew(int slot) {
    return (slots[slot] & NEW) != 0;
  }

  /** Sets an entry's value if the old one is as long, and returns whether it was. */
  boolean overwrite(int slot, byte[] value, int length) {
    int at = placeOf(slots[slot]);
    if (valueLength(at) != length) {
      return false;
    }
    System.arraycopy(value, 0, bytes, at + ENTRY_HEADER + keyLength(at), length);
    changedBytes += (slots[slot] & CHANGED) == 0 ? entryLength(at) : 0;
    slots[slot] |= CHANGED;
    differsFromStored = true;
    return true;
  }

  /** Puts an entry at the end, in place of the one that {@link #find} gave, if any. */
  void append(int replaced, MapKey key, byte[] value, int length) {
    boolean isNew = replaced == ABSENT || isNew(replaced);
    if (replaced != ABSENT) {
      remove(replaced);
    }
    reserve(ENTRY_HEADER + key.length() + length);
    Event.INTS.set(bytes, size, key.length());
    Event.INTS.set(bytes, size + Integer.BYTES, length);
    key.copyTo(bytes, size + ENTRY_HEADER);
    System.arraycopy(value, 0, bytes, size + ENTRY_HEADER + key.length(), length);
    index((long) key.hash() << HASH_SHIFT | USED | CHANGED | (isNew ? NEW : 0));
    differsFromStored = true;
  }

  void remove(int slot) {
    int at = placeOf(slots[slot]);
    int length = entryLength(at);
    changedBytes -= (slots[slot] & CHANGED) == 0 ? 0 : length;
    System.arraycopy(bytes, at + length, bytes, at, size - at - length);
    size -= length;
    count--;
    slots[slot] = 0;
    for (int other = 0; other < slots.length; other++) {
      slots[other] -= placeOf(slots[other]) > at ? length : 0;
    }
    // A search ends at a free slot, so the entries after this one are seated again.
    for (int next = (slot + 1) & mask; slots[next] != 0; next = (next + 1) & mask) {
      long moved = slots[next];
      slots[next] = 0;
      seat(moved);
    }
    differsFromStored = true;
  }

  /** Moves the entries whose hashes pass a test to another page. */
  void moveTo(MapPage target, IntPredicate moves) {
    byte[] entries = bytes;
    long[] old = slots;
    bytes = new byte[0];
    slots = new long[FIRST_SLOTS];
    mask = FIRST_SLOTS - 1;
    size = 0;
    count = 0;
    changedBytes = 0;
    for (long slot : old) {
      if (slot != 0) {
        MapPage page = moves.test(hashOf(slot)) ? target : this;
        int length = entryLength(entries, placeOf(slot));
        page.reserve(length);
        System.arraycopy(entries, placeOf(slot), page.bytes, page.size, length);
        page.index(slot & ~PLACE);
      }
    }
    differsFromStored = true;
    target.differsFromStored = true;
  }

  /** Adds the entries that have been set since the last checkpoint to a journal. */
  void writeChanges(MapJournal journal) throws Exception {
    if (changedBytes > 0) {
      for (long slot : slots) {
        if ((slot & CHANGED) != 0) {
          journal.addEntry(bytes, placeOf(slot), entryLength(placeOf(slot)));
        }
      }
    }
  }

  /** The page as it is stored, or null if it has not changed since the last call. */
  byte @Nullable [] takeIfChanged() {
    byte[] stored = differsFromStored ? Arrays.copyOf(bytes, size) : null;
    differsFromStored = false;
    return stored;
  }

  /** Notes that state has every entry, in the page or in the journal. */
  void clearMarks() {
    if (changedBytes > 0) {
      for (int slot = 0; slot < slots.length; slot++) {
        slots[slot] &= ~(CHANGED | NEW);
      }
      changedBytes = 0;
    }
  }

  private void reserve(int length) {
    if (size + length > bytes.length) {
      bytes = Arrays.copyOf(bytes, size + length + Math.max(256, size / 4));
    }
  }

  /** Takes in the entry that has been written after the last one. */
  private void index(long hashAndMarks) {
    if (4 * ++count > 3 * slots.length) {
      long[] old = slots;
      slots = new long[2 * old.length];
      mask = slots.length - 1;
      for (long slot : old) {
        if (slot != 0) {
          seat(slot);
        }
      }
    }
    seat(hashAndMarks | size);
    int length = entryLength(size);
    changedBytes += (hashAndMarks & CHANGED) == 0 ? 0 : length;
    size += length;
  }

  private void seat(long entry) {
    int slot = home(hashOf(entry));
    while (slots[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    slots[slot] = entry;
  }

  /** A page's hashes share their low bits, so the slot comes from the top of a product. */
  private int home(int hash) {
    return (hash * 0x9e3779b9) >>> Integer.numberOfLeadingZeros(mask);
  }

  private static int hashOf(long slot) {
    return (int) (slot >>> HASH_SHIFT);
  }

  private static int placeOf(long slot) {
    return (int) (slot & PLACE);
  }

  private int keyLength(int at) {
    return (int) Event.INTS.get(bytes, at);
  }

  private int valueLength(int at) {
    return (int) Event.INTS.get(bytes, at + Integer.BYTES);
  }

  private int entryLength(int at) {
    return entryLength(bytes, at);
  }

  private static int entryLength(byte[] entries, int at) {
    return ENTRY_HEADER
        + (int) Event.INTS.get(entries, at)
        + (int) Event.INTS.get(entries, at + Integer.BYTES);
  }
}

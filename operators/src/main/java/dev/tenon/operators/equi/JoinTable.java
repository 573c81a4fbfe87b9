package dev.tenon.operators.equi;

import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.ManagedPages;
import dev.tenon.operators.batch.TaskMemory;
import java.io.IOException;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A hash table of rows in managed memory. Rows are added, then {@linkplain #index indexed} once,
 * then looked up, by any number of threads with a {@link Probe} each.
 *
 * <p>An entry is a link, a word with its size and hash, and the packed row. The entries of one key
 * form a ring in the order in which they were added, and the key's slot points at the last. The
 * lowest bit of a link says that the entry was matched. A slot also has some bits of the hash, so
 * that a search seldom reads another key's entry.
 */
final class JoinTable {
  /** How many rows' memory is asked for together, so that their cache misses overlap. */
  static final int BATCH = 64;

  private static final int ENTRY_HEADER = 2 * Long.BYTES;
  private static final int SLOT_BYTES_PER_ROW = 2 * Long.BYTES;
  private static final int CACHE_LINE = 64;
  private static final int ADDRESS_BITS = 40;
  private static final long ADDRESS = (1L << ADDRESS_BITS) - 1;
  private static final long MATCHED = 1;
  private static final int MOST_ROWS = 1 << 29;

  /** No entry is at address 0, so that an empty slot can be 0. */
  private static final long FIRST = Long.BYTES;

  private final ManagedPages entries;
  private final ManagedPages slots;
  private final KeyedRow row = new KeyedRow();
  private final KeyedRow other = new KeyedRow();

  private long end = FIRST;
  private long count;

  /** Takes the rows of a table. */
  interface Visitor {
    void accept(KeyedRow row, boolean matched) throws IOException;
  }

  JoinTable(TaskMemory workspace) {
    entries = workspace.pages();
    slots = workspace.pages();
  }

  /** Returns false if the memory is used up. An empty table takes a row of any size. */
  boolean add(KeyedRow added) {
    long newEnd = end + entrySize(added.size());
    long slotBytes = (count + 1) * SLOT_BYTES_PER_ROW;
    if (count == 0) {
      entries.insist(newEnd);
      slots.insist(slotBytes);
    } else if (count == MOST_ROWS || !entries.ensure(newEnd) || !slots.ensure(slotBytes)) {
      return false;
    }
    entries.putLong(end, end);
    entries.putLong(end + Long.BYTES, (added.keyHash() << 32) | added.size());
    entries.write(end + ENTRY_HEADER, added.bytes(), added.offset(), added.size());
    end = newEnd;
    count++;
    return true;
  }

  /** Where the next row will be. */
  long end() {
    return end;
  }

  /** The rows that were added between two values of {@link #end}. */
  record Stretch(long start, long end) {}

  void index() {
    index(List.of(new Stretch(FIRST, end)));
  }

  /**
   * Takes all rows, in the order in which those of one key are to be found. None finds an empty
   * key.
   */
  void index(Collection<Stretch> stretches) {
    for (long slot = 0; slot < count * SLOT_BYTES_PER_ROW; slot += Long.BYTES) {
      slots.putLong(slot, 0);
    }
    int[] hashes = new int[BATCH];
    long[] addresses = new long[BATCH];
    long[] wanted = new long[BATCH];
    for (Stretch stretch : stretches) {
      for (long address = stretch.start; address < stretch.end; ) {
        int size = 0;
        while (size < BATCH && address < stretch.end) {
          long word = entries.getLong(address + Long.BYTES);
          addresses[size] = address;
          hashes[size] = (int) (word >>> 32);
          size += keyLength(address) > 0 ? 1 : 0;
          address += entrySize((int) word);
        }
        prefetchSlots(hashes, size, wanted);
        for (int i = 0; i < size; i++) {
          link(addresses[i], hashes[i]);
        }
      }
    }
  }

  private int keyLength(long address) {
    return (int) entries.getLong(address + ENTRY_HEADER);
  }

  private void link(long address, int hash) {
    long slot = firstSlot(hash);
    for (long word = slots.getLong(slot); word != 0; word = slots.getLong(slot)) {
      long last = word & ADDRESS;
      if (hasTag(word, hash) && load(address, row).hasKeyOf(load(last, other))) {
        entries.putLong(address, entries.getLong(last));
        entries.putLong(last, address);
        break;
      }
      slot = nextSlot(slot);
    }
    slots.putLong(slot, ((long) hash << ADDRESS_BITS) | address);
  }

  private void prefetchSlots(int[] hashes, int size, long[] wanted) {
    for (int i = 0; i < size; i++) {
      wanted[i] = firstSlot(hashes[i]);
    }
    slots.prefetch(wanted, size);
  }

  Probe probe() {
    return new Probe();
  }

  /** One thread's searches. */
  final class Probe {
    private final KeyedRow found = new KeyedRow();
    private final long[] wanted = new long[3 * BATCH];
    private long current;
    private long lastOfKey;

    /** Brings into the cache what searches for these hashes will read. */
    void prefetch(int[] hashes, int size) {
      if (count == 0) {
        return;
      }
      prefetchSlots(hashes, size, wanted);
      // An entry of the usual size lies in up to three cache lines.
      long reach = Math.min(((end - FIRST) / count - 1) & ~7L, 2 * CACHE_LINE);
      for (int i = 0; i < size; i++) {
        long slot = firstSlot(hashes[i]);
        long word = slots.getLong(slot);
        while (word != 0 && !hasTag(word, hashes[i])) {
          slot = nextSlot(slot);
          word = slots.getLong(slot);
        }
        long last = Math.min((word & ADDRESS) + reach, end - Long.BYTES);
        wanted[3 * i] = word & ADDRESS;
        wanted[3 * i + 1] = Math.min((word & ADDRESS) + CACHE_LINE, last);
        wanted[3 * i + 2] = last;
      }
      entries.prefetch(wanted, 3 * size);
    }

    /** The first row with a key, valid until the next call. */
    @Nullable KeyedRow find(byte[] key, int offset, int length, int hash) {
      if (count == 0) {
        return null;
      }
      for (long slot = firstSlot(hash); ; slot = nextSlot(slot)) {
        long word = slots.getLong(slot);
        if (word == 0) {
          return null;
        }
        if (hasTag(word, hash)) {
          lastOfKey = word & ADDRESS;
          current = entries.getLong(lastOfKey) & ~MATCHED;
          if (load(current, found).hasKey(key, offset, length)) {
            return found;
          }
        }
      }
    }

    /** The next row with the key that was found. */
    @Nullable KeyedRow nextOfKey() {
      if (current == lastOfKey) {
        return null;
      }
      current = entries.getLong(current) & ~MATCHED;
      return load(current, found);
    }

    /**
     * Marks the row that was returned last, and returns whether the mark is new. Threads that race
     * here write the same word.
     */
    boolean markMatched() {
      long link = entries.getLong(current);
      if ((link & MATCHED) != 0) {
        return false;
      }
      entries.putLong(current, link | MATCHED);
      return true;
    }
  }

  /** By their number in a stretch, the rows that have not been marked. */
  BitSet unmatched(Stretch stretch) {
    BitSet rows = new BitSet();
    int number = 0;
    for (long address = stretch.start; address < stretch.end; number++) {
      if ((entries.getLong(address) & MATCHED) == 0) {
        rows.set(number);
      }
      address += entrySize((int) entries.getLong(address + Long.BYTES));
    }
    return rows;
  }

  /** Hands over every row, and leaves the table empty. */
  void drain(Visitor visitor) throws IOException {
    for (long address = FIRST; address < end; address += entrySize(row.size())) {
      visitor.accept(load(address, row), (entries.getLong(address) & MATCHED) != 0);
    }
    entries.clear();
    slots.clear();
    end = FIRST;
    count = 0;
  }

  private KeyedRow load(long address, KeyedRow target) {
    target.copyFrom(entries, address + ENTRY_HEADER, (int) entries.getLong(address + Long.BYTES));
    return target;
  }

  private long firstSlot(int hash) {
    return ((Integer.toUnsignedLong(hash) * 2 * count) >>> 32) * Long.BYTES;
  }

  private long nextSlot(long slot) {
    return slot + Long.BYTES == count * SLOT_BYTES_PER_ROW ? 0 : slot + Long.BYTES;
  }

  private static boolean hasTag(long word, int hash) {
    return ((word ^ ((long) hash << ADDRESS_BITS)) & ~ADDRESS) == 0;
  }

  private static long entrySize(int rowSize) {
    return ENTRY_HEADER + ((rowSize + 7L) & ~7L);
  }
}

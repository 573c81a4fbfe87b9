package dev.tenon.operators.equi;

import dev.tenon.operators.batch.block.KeyBytes;
import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.spill.ManagedPages;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.operators.rows.ColumnVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A hash table of rows in managed memory. Batches are added, then {@linkplain #index indexed} once,
 * then looked up, by any number of threads.
 *
 * <p>An entry is a header, a {@linkplain #word word} that stands for its key, and the row as an
 * {@link EntryCodec} packs it. The header has two flags, the entry's size, and a link to the next
 * entry with that word. An {@link EntryIndex} finds the first.
 */
final class JoinTable {
  /** How many rows' memory is asked for together, so that their cache misses overlap. */
  static final int BATCH = 256;

  /** No entry is at this address. */
  static final long NONE = 0;

  static final int ADDRESS_BITS = 37;

  private static final int ENTRY_HEADER = 2 * Long.BYTES;
  private static final int CACHE_LINE = 64;
  private static final int MOST_ROWS = 1 << 29;

  // Addresses and sizes are multiples of eight, which leaves their low bits to flags.

  private static final long ADDRESS = (1L << ADDRESS_BITS) - Long.BYTES;
  private static final long MATCHED = 1;
  private static final long KEYLESS = 2;
  private static final int SIZE_SHIFT = ADDRESS_BITS - 3;
  private static final int MOST_ENTRY_BYTES = (1 << (Long.SIZE - SIZE_SHIFT)) - Long.BYTES;

  private final EntryCodec codec;
  private final ManagedPages entries;
  private final ManagedPages slots;
  private long end = Long.BYTES;
  private long count;
  private DirectIndex.Range range = new DirectIndex.Range();
  private @Nullable EntryIndex index;

  /** Where the rows of one batch are. */
  record Stretch(long start, int bytes, int rowCount) {}

  JoinTable(TaskMemory memory, EntryCodec codec) {
    this.codec = codec;
    this.entries = memory.pages();
    this.slots = memory.pages();
  }

  EntryCodec codec() {
    return codec;
  }

  /**
   * Eight bytes that equal keys share. Two keys are equal if their words and their tails are, and a
   * key without a tail is its own word.
   */
  static long word(KeyVector keys, int row) {
    return keys.heads()[row] + hashOfTail(keys.tails(), row);
  }

  private static long hashOfTail(@Nullable ColumnVector tails, int row) {
    if (tails == null) {
      return 0;
    }
    long slot = tails.slots()[row];
    return slot > 0
        ? KeyBytes.hash(tails.heap(), (int) (slot >> 32), (int) slot)
        : KeyBytes.mix(slot);
  }

  /** Returns null if the memory is used up. An empty table takes a batch of any size. */
  @Nullable Stretch add(KeyedBatch batch) {
    byte[] packed = pack(batch);
    Stretch stretch = new Stretch(end, packed.length - Long.BYTES, batch.rowCount());
    long newEnd = end + stretch.bytes;
    long newCount = count + stretch.rowCount;
    long slotBytes = newCount * EntryIndex.BYTES_PER_ROW;
    if (count == 0) {
      entries.insist(newEnd);
      slots.insist(slotBytes);
    } else if (newCount > MOST_ROWS
        || newEnd > ADDRESS
        || !entries.ensure(newEnd)
        || !slots.ensure(slotBytes)) {
      return null;
    }
    entries.write(end, packed, 0, stretch.bytes);
    end = newEnd;
    count = newCount;
    return stretch;
  }

  /** The entries, and eight bytes more. */
  private byte[] pack(KeyedBatch batch) {
    List<ColumnVector> values = codec.values(batch);
    int[] sizes = new int[batch.rowCount()];
    values.forEach(vector -> EntryCodec.addSizes(vector, sizes));
    int[] offsets = new int[sizes.length];
    byte[] packed = new byte[Math.addExact(place(sizes, offsets), Long.BYTES)];
    values.forEach(vector -> EntryCodec.write(vector, packed, offsets));
    writeHeaders(batch.key(), sizes, packed);
    return packed;
  }

  /** Turns the sizes of rows into those of their entries, and returns the sum. */
  private static int place(int[] sizes, int[] offsets) {
    int total = 0;
    for (int row = 0; row < sizes.length; row++) {
      if (sizes[row] > MOST_ENTRY_BYTES - ENTRY_HEADER) {
        throw new IllegalStateException("cannot hold a row of " + sizes[row] + " bytes");
      }
      offsets[row] = total + ENTRY_HEADER;
      sizes[row] = (ENTRY_HEADER + sizes[row] + 7) & ~7;
      total = Math.addExact(total, sizes[row]);
    }
    return total;
  }

  private void writeHeaders(KeyVector keys, int[] sizes, byte[] packed) {
    for (int row = 0, at = 0; row < sizes.length; at += sizes[row++]) {
      long word = word(keys, row);
      long header = (long) sizes[row] << SIZE_SHIFT;
      if (keys.isAbsent(row)) {
        header |= KEYLESS;
      } else {
        range.add(word);
      }
      EntryCodec.LONGS.set(packed, at, header);
      EntryCodec.LONGS.set(packed, at + Long.BYTES, word);
    }
  }

  /** Takes all batches, in the order in which the rows of one key are to be found. */
  void index(List<Stretch> stretches) {
    if (count == 0) {
      return;
    }
    index =
        range.isDense(count, end)
            ? new DirectIndex(slots, range)
            : new HashedIndex(slots, count, this::wordOf);
    long[] words = new long[BATCH];
    long[] places = new long[BATCH];
    // Each entry goes in front of those that are there, so the last goes in first.
    for (int number = stretches.size() - 1; number >= 0; number--) {
      long[] addresses = addresses(stretches.get(number));
      for (int to = addresses.length; to > 0; to -= BATCH) {
        link(index, addresses, to, Math.min(to, BATCH), words, places);
      }
    }
  }

  private long[] addresses(Stretch stretch) {
    long[] addresses = new long[stretch.rowCount];
    long address = stretch.start;
    for (int row = 0; row < addresses.length; row++) {
      addresses[row] = address;
      address += size(header(address));
    }
    return addresses;
  }

  /** Indexes some entries, from the one before {@code to} backward. */
  private void link(
      EntryIndex target, long[] addresses, int to, int size, long[] words, long[] places) {
    for (int i = 0; i < size; i++) {
      words[i] = wordOf(addresses[to - 1 - i]);
    }
    target.fetch(words, size, places);
    for (int i = 0; i < size; i++) {
      long entry = addresses[to - 1 - i];
      long header = header(entry);
      if ((header & KEYLESS) == 0) {
        entries.putLong(entry, header | target.put(words[i], entry));
      }
    }
  }

  /** One thread's searches. */
  final class Finder {
    private final long[] words = new long[BATCH];
    private final long[] found = new long[BATCH];
    private final long[] wanted = new long[2 * BATCH];

    /**
     * For some keys, the first entry with each one's word or {@link #NONE}, until the next call.
     */
    long[] find(KeyVector keys, int from, int size) {
      EntryIndex known = index;
      if (known == null) {
        Arrays.fill(found, NONE);
        return found;
      }
      readWords(keys, from, size);
      known.fetch(words, size, found);
      known.guess(words, size, found);
      fetchEntries(size);
      confirm(known, keys, from, size);
      return found;
    }

    private void readWords(KeyVector keys, int from, int size) {
      for (int i = 0; i < size; i++) {
        words[i] = word(keys, from + i);
      }
    }

    /** Both ends of an entry of the usual size, which may lie in two cache lines. */
    private void fetchEntries(int size) {
      long reach = Math.min((end / count - 1) & ~7L, CACHE_LINE);
      long last = end - Long.BYTES;
      for (int i = 0; i < size; i++) {
        wanted[2 * i] = found[i];
        wanted[2 * i + 1] = Math.min(found[i] + reach, last);
      }
      entries.prefetch(wanted, 2 * size);
    }

    private void confirm(EntryIndex known, KeyVector keys, int from, int size) {
      for (int i = 0; i < size; i++) {
        if (keys.isAbsent(from + i)) {
          found[i] = NONE;
        } else if (found[i] != NONE && wordOf(found[i]) != words[i]) {
          found[i] = known.search(words[i]);
        }
      }
    }
  }

  private long wordOf(long entry) {
    return entries.getLong(entry + Long.BYTES);
  }

  long header(long entry) {
    return entries.getLong(entry);
  }

  /** The next entry with the same word, or {@link #NONE}. */
  static long next(long header) {
    return header & ADDRESS;
  }

  /** The size of the packed row, which is a multiple of eight. */
  static int rowBytes(long header) {
    return size(header) - ENTRY_HEADER;
  }

  private static int size(long header) {
    return (int) (header >>> SIZE_SHIFT) & ~7;
  }

  void copyRow(long entry, long header, byte[] target, int offset) {
    entries.readLongs(entry + ENTRY_HEADER, target, offset, rowBytes(header));
  }

  /** Returns whether the mark is new. Threads that race here write the same word. */
  boolean markMatched(long entry, long header) {
    if ((header & MATCHED) != 0) {
      return false;
    }
    entries.putLong(entry, header | MATCHED);
    return true;
  }

  /** By their number in a batch, the rows that have not been marked. */
  BitSet unmatched(Stretch stretch) {
    BitSet rows = new BitSet();
    long address = stretch.start;
    for (int row = 0; row < stretch.rowCount; row++) {
      long header = header(address);
      if ((header & MATCHED) == 0) {
        rows.set(row);
      }
      address += size(header);
    }
    return rows;
  }

  /** A copy of what was kept of a batch. */
  KeyedBatch batch(Stretch stretch) {
    byte[] packed = new byte[stretch.bytes + Long.BYTES];
    entries.readLongs(stretch.start, packed, 0, stretch.bytes);
    long[] addresses = addresses(stretch);
    int[] offsets = new int[addresses.length];
    Arrays.setAll(offsets, row -> (int) (addresses[row] - stretch.start) + ENTRY_HEADER);
    ColumnVector tails = EntryCodec.readTails(packed, offsets, offsets.length);
    long[] heads = new long[addresses.length];
    Arrays.setAll(heads, row -> wordOf(addresses[row]) - hashOfTail(tails, row));
    KeyedBatch rest = codec.read(packed, offsets, offsets.length);
    List<KeyVector> keys = new ArrayList<>(rest.keys());
    keys.add(0, new KeyVector(heads, tails));
    return new KeyedBatch(0, keys, rest.rows());
  }

  /** Gives the memory back. */
  void clear() {
    entries.clear();
    slots.clear();
    end = Long.BYTES;
    count = 0;
    range = new DirectIndex.Range();
    index = null;
  }
}

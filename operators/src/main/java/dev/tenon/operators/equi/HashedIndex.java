package dev.tenon.operators.equi;

import dev.tenon.operators.batch.block.KeyBytes;
import dev.tenon.operators.batch.spill.ManagedPages;
import java.util.function.LongUnaryOperator;

/**
 * Open addressing, half full. A slot has an entry's address and some bits of its hash, so that a
 * search seldom reads another key's entry.
 */
final class HashedIndex implements EntryIndex {
  private static final long ADDRESS = (1L << JoinTable.ADDRESS_BITS) - 1;

  private final ManagedPages slots;
  private final long slotCount;
  private final LongUnaryOperator wordOfEntry;

  HashedIndex(ManagedPages slots, long rows, LongUnaryOperator wordOfEntry) {
    this.slots = slots;
    this.slotCount = rows * BYTES_PER_ROW / Long.BYTES;
    this.wordOfEntry = wordOfEntry;
    slots.zero(slotCount * Long.BYTES);
  }

  @Override
  public void fetch(long[] words, int size, long[] places) {
    for (int i = 0; i < size; i++) {
      places[i] = firstPlace(hash(words[i]));
    }
    slots.prefetch(places, size);
  }

  @Override
  public void guess(long[] words, int size, long[] places) {
    for (int i = 0; i < size; i++) {
      long hash = hash(words[i]);
      long place = places[i];
      long slot = slots.getLong(place);
      while (!hasTag(slot, hash) && slot != 0) {
        place = nextPlace(place);
        slot = slots.getLong(place);
      }
      places[i] = slot & ADDRESS;
    }
  }

  @Override
  public long search(long word) {
    return slots.getLong(placeOf(word)) & ADDRESS;
  }

  @Override
  public long put(long word, long entry) {
    long place = placeOf(word);
    long before = slots.getLong(place) & ADDRESS;
    slots.putLong(place, hash(word) << JoinTable.ADDRESS_BITS | entry);
    return before;
  }

  /** The slot that has a word, or else the free one for it. */
  private long placeOf(long word) {
    long hash = hash(word);
    long place = firstPlace(hash);
    for (long slot; (slot = slots.getLong(place)) != 0; place = nextPlace(place)) {
      if (hasTag(slot, hash) && wordOfEntry.applyAsLong(slot & ADDRESS) == word) {
        break;
      }
    }
    return place;
  }

  /** Not the hash of the shuffle, which is alike for the keys of one task. */
  private static long hash(long word) {
    return KeyBytes.mix(~word);
  }

  private long firstPlace(long hash) {
    return (((hash >>> 32) * slotCount) >>> 32) * Long.BYTES;
  }

  private long nextPlace(long place) {
    return place + Long.BYTES == slotCount * Long.BYTES ? 0 : place + Long.BYTES;
  }

  private static boolean hasTag(long slot, long hash) {
    return ((slot ^ (hash << JoinTable.ADDRESS_BITS)) & ~ADDRESS) == 0;
  }
}

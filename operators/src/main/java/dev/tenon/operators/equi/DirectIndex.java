package dev.tenon.operators.equi;

import dev.tenon.operators.batch.spill.ManagedPages;
import dev.tenon.schemas.values.KeyBuffer;

/**
 * For keys that are whole numbers close together, as ids are: a slot of four bytes for each number
 * from the least to the greatest. It is smaller than a hash table, and has no collisions.
 */
final class DirectIndex implements EntryIndex {
  private final ManagedPages slots;
  private final long least;
  private final long numbers;

  /** What the words of a table have been so far. */
  static final class Range {
    private long least = Long.MAX_VALUE;
    private long greatest = Long.MIN_VALUE;
    private boolean allNumbers = true;

    void add(long word) {
      long number = numberOf(word);
      allNumbers &= (KeyBuffer.shortestWord(number) ^ Long.MIN_VALUE) == word;
      least = Math.min(least, number);
      greatest = Math.max(greatest, number);
    }

    /** Whether they suit a direct index of so many rows, whose entries end at an address. */
    boolean isDense(long rows, long end) {
      return allNumbers
          && least <= greatest
          && greatest - least + 2 <= rows * BYTES_PER_ROW / Integer.BYTES
          && end / Long.BYTES <= Integer.MAX_VALUE;
    }
  }

  DirectIndex(ManagedPages slots, Range range) {
    this.slots = slots;
    this.least = range.least;
    this.numbers = range.greatest - range.least + 1;
    slots.zero((numbers + 1) * Integer.BYTES);
  }

  /** Undoes {@link KeyBuffer#shortestWord}. Any other word gives some number of 57 bits. */
  private static long numberOf(long word) {
    long sign = word >> 63;
    long positive = word ^ sign;
    return ((positive << 8 >>> 8) >>> (56 - 8 * (positive >>> 56))) ^ sign;
  }

  /** Numbers outside the range share the last slot, which stays empty. */
  private long placeOf(long word) {
    long index = numberOf(word) - least;
    return (index >= 0 && index < numbers ? index : numbers) * Integer.BYTES;
  }

  @Override
  public void fetch(long[] words, int size, long[] places) {
    for (int i = 0; i < size; i++) {
      places[i] = placeOf(words[i]);
    }
    slots.prefetch(places, size);
  }

  @Override
  public void guess(long[] words, int size, long[] places) {
    for (int i = 0; i < size; i++) {
      places[i] = (long) slots.getInt(places[i]) * Long.BYTES;
    }
  }

  /** The word only looked like that of a number. */
  @Override
  public long search(long word) {
    return JoinTable.NONE;
  }

  @Override
  public long put(long word, long entry) {
    long place = placeOf(word);
    long before = (long) slots.getInt(place) * Long.BYTES;
    slots.putInt(place, (int) (entry / Long.BYTES));
    return before;
  }
}

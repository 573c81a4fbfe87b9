package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.operators.rows.RowAssembler;
import dev.tenon.operators.series.TimeJoin;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.Arrays;

/**
 * Reads the keys of a batch as numbers. Equal stored values are equal keys, so a key is encoded
 * only when its spelling is new; a short one is then known by its slot alone.
 */
final class KeyColumn {
  /** The number of a key with a null in it. */
  static final int NONE = -1;

  private static final int MOST_CACHED = 1 << 17;
  private static final int UNKNOWN = -2;

  private final TimeJoin.Input input;
  private final KeyNumbers numbers;
  private final RowAssembler rows;
  private final KeyBuffer key = new KeyBuffer();

  // A hash table from slots to numbers, no larger than it has to be, so that it stays in the cache.
  private long[] cachedSlots = {};
  private int[] cachedNumbers = {};
  private int cached;

  /** Both sides of a join share their numbers. */
  KeyColumn(TimeJoin.Input input, KeyNumbers numbers) {
    this.input = input;
    this.numbers = numbers;
    this.rows = new RowAssembler(input.schema(), input.key().positions());
    resize(1 << 10);
  }

  /** Takes the key's columns alone. */
  int[] read(ColumnBatch batch) {
    int[] keys = new int[batch.rowCount()];
    if (batch.vectors().isEmpty()) {
      Arrays.fill(keys, byRule(batch, 0));
      return keys;
    }
    ColumnVector vector = batch.vector(0);
    boolean bySlot = batch.vectors().size() == 1 && vector.storage() != FieldStorage.WIDE_TIMESTAMP;
    long[] slots = vector.slots();
    for (int i = 0; i < keys.length; i++) {
      long slot = slots[i];
      if (!bySlot || vector.isNull(i) || vector.isOnHeap(slot)) {
        keys[i] = byRule(batch, i);
        continue;
      }
      int number = cachedNumbers[placeOf(slot)];
      keys[i] = number != UNKNOWN ? number : remember(slot, byRule(batch, i));
    }
    return keys;
  }

  private int placeOf(long slot) {
    int mask = cachedSlots.length - 1;
    int at = (int) (((slot ^ (slot >>> 32)) * 0x9e3779b97f4a7c15L) >>> 40) & mask;
    while (cachedSlots[at] != slot && cachedNumbers[at] != UNKNOWN) {
      at = (at + 1) & mask;
    }
    return at;
  }

  private int remember(long slot, int number) {
    if (cached < MOST_CACHED) {
      put(slot, number);
      if (3 * ++cached > cachedSlots.length) {
        resize(2 * cachedSlots.length);
      }
    }
    return number;
  }

  private void put(long slot, int number) {
    int at = placeOf(slot);
    cachedSlots[at] = slot;
    cachedNumbers[at] = number;
  }

  private void resize(int size) {
    long[] slots = cachedSlots;
    int[] known = cachedNumbers;
    cachedSlots = new long[size];
    cachedNumbers = new int[size];
    Arrays.fill(cachedNumbers, UNKNOWN);
    for (int i = 0; i < slots.length; i++) {
      if (known[i] != UNKNOWN) {
        put(slots[i], known[i]);
      }
    }
  }

  private int byRule(ColumnBatch batch, int index) {
    key.clear();
    try {
      return input.key().encode(rows.row(batch, index), key)
          ? numbers.numberOf(key.array(), key.length())
          : NONE;
    } catch (UserException e) {
      throw e.at(input.schema().label());
    }
  }
}

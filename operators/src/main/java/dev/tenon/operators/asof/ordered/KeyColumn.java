package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.operators.rows.RowWriter;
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

  private static final int CACHE_BITS = 16;
  private static final int UNKNOWN = -2;

  private final OrderedInput input;
  private final KeyNumbers numbers;
  private final RowWriter row;
  private final KeyBuffer key = new KeyBuffer();

  /**
   * Pairs of a slot and its key's number. A slot is in one of two neighbouring pairs, or in none.
   */
  private final long[] cache = new long[2 << CACHE_BITS];

  /** Both sides of a join share their numbers. */
  KeyColumn(OrderedInput input, KeyNumbers numbers) {
    this.input = input;
    this.numbers = numbers;
    this.row = new RowWriter(input.schema());
    Arrays.fill(cache, UNKNOWN);
  }

  int[] read(ColumnBatch batch) {
    int[] keys = new int[batch.rowCount()];
    if (input.by().length == 0) {
      Arrays.fill(keys, byRule(batch, 0));
      return keys;
    }
    ColumnVector vector = batch.vector(input.by()[0]);
    boolean bySlot = input.by().length == 1 && vector.storage() != FieldStorage.WIDE_TIMESTAMP;
    long[] slots = vector.slots();
    for (int i = 0; i < keys.length; i++) {
      long slot = slots[i];
      if (!bySlot || vector.isNull(i) || vector.isOnHeap(slot)) {
        keys[i] = byRule(batch, i);
        continue;
      }
      int at = (int) ((slot * 0x9e3779b97f4a7c15L) >>> (Long.SIZE - CACHE_BITS + 1)) * 4;
      at += cache[at] == slot ? 0 : 2;
      if (cache[at] != slot || cache[at + 1] == UNKNOWN) {
        at &= ~2;
        cache[at + 2] = cache[at];
        cache[at + 3] = cache[at + 1];
        cache[at] = slot;
        cache[at + 1] = byRule(batch, i);
      }
      keys[i] = (int) cache[at + 1];
    }
    return keys;
  }

  private int byRule(ColumnBatch batch, int index) {
    row.start();
    for (int field : input.by()) {
      row.copy(field, batch.vector(field), index);
    }
    key.clear();
    try {
      return input.key().encode(row.finish(), key)
          ? numbers.numberOf(key.array(), key.length())
          : NONE;
    } catch (UserException e) {
      throw e.at(input.schema().label());
    }
  }
}

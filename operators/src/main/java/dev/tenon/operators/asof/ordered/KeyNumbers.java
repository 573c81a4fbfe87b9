package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.batch.block.KeyBytes;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.Arrays;

/** Numbers byte strings from 0, in the order in which they are first seen. */
final class KeyNumbers {
  private final KeyBuffer keys = new KeyBuffer();
  private int[] ends = new int[16];

  /** The high half of a key's hash, and its number plus one. */
  private long[] slots = new long[64];

  private int count;

  int numberOf(byte[] key, int length) {
    long tag = KeyBytes.hash(key, 0, length) & 0xffffffff00000000L;
    int slot = firstSlot(tag);
    for (long word; (word = slots[slot]) != 0; slot = (slot + 1) & (slots.length - 1)) {
      int number = (int) word - 1;
      if ((word ^ tag) >>> 32 == 0
          && Arrays.equals(keys.array(), ends[number], ends[number + 1], key, 0, length)) {
        return number;
      }
    }
    keys.putBytes(key, 0, length);
    if (++count == ends.length) {
      ends = Arrays.copyOf(ends, 2 * count);
    }
    ends[count] = keys.length();
    slots[slot] = tag | count;
    if (2 * count > slots.length) {
      grow();
    }
    return count - 1;
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    for (long word : old) {
      if (word != 0) {
        int slot = firstSlot(word);
        while (slots[slot] != 0) {
          slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = word;
      }
    }
  }

  private int firstSlot(long word) {
    return (int) (word >>> 32) & (slots.length - 1);
  }

  int count() {
    return count;
  }

  long bytes() {
    return keys.length() + (long) Long.BYTES * slots.length;
  }
}

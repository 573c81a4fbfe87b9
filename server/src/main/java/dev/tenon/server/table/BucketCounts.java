package dev.tenon.server.table;

import dev.tenon.schemas.values.KeyBuffer;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * The sort keys at which an ordering's buckets start, and how many rows each has. A bucket's
 * number, from 1, stays as others are put before it.
 *
 * <p>Every changed row is looked up and counted here for every ordering. So all of that is in a few
 * small arrays, and the search runs on the keys' first 16 bytes.
 */
final class BucketCounts {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private final List<byte[]> keys = new ArrayList<>();
  private long[] prefixes = new long[2];
  private char[] numbers = new char[1];
  private int[] countsByNumber = new int[2];

  /** Starts with one bucket for all keys. */
  BucketCounts() {
    insert(0, new byte[0]);
  }

  int size() {
    return keys.size();
  }

  char numberAt(int place) {
    return numbers[place];
  }

  int count(char number) {
    return countsByNumber[number];
  }

  void addToCount(char number, int rows) {
    countsByNumber[number] += rows;
  }

  /** Makes an empty bucket that starts at a key, and returns its number. */
  char startAt(byte[] key) {
    int found = Collections.binarySearch(keys, key, Arrays::compareUnsigned);
    return found >= 0 ? numbers[found] : insert(-found - 1, key);
  }

  private char insert(int place, byte[] key) {
    int size = keys.size();
    if (size == numbers.length) {
      numbers = Arrays.copyOf(numbers, 2 * size);
      prefixes = Arrays.copyOf(prefixes, 2 * numbers.length);
      countsByNumber = Arrays.copyOf(countsByNumber, numbers.length + 1);
    }
    System.arraycopy(numbers, place, numbers, place + 1, size - place);
    System.arraycopy(prefixes, 2 * place, prefixes, 2 * place + 2, 2 * (size - place));
    byte[] padded = Arrays.copyOf(key, 2 * Long.BYTES);
    prefixes[2 * place] = word(padded, key.length, 0);
    prefixes[2 * place + 1] = word(padded, key.length, Long.BYTES);
    keys.add(place, key);
    numbers[place] = (char) keys.size();
    return numbers[place];
  }

  /** The number of the bucket that a key belongs in. */
  @SuppressWarnings("ShortCircuitBoolean") // a branch would be mispredicted half of the time
  char find(KeyBuffer key) {
    long high = word(key.array(), key.length(), 0);
    long low = word(key.array(), key.length(), Long.BYTES);
    int place = 0;
    for (int left = keys.size(); left > 1; left -= left / 2) {
      int middle = place + left / 2;
      long middleHigh = prefixes[2 * middle];
      place =
          middleHigh < high | (middleHigh == high & prefixes[2 * middle + 1] <= low)
              ? middle
              : place;
    }
    if (prefixes[2 * place] != high || prefixes[2 * place + 1] != low) {
      return numbers[place];
    }
    int found = Collections.binarySearch(keys, key.toBytes(), Arrays::compareUnsigned);
    return numbers[found >= 0 ? found : -found - 2];
  }

  /** Eight bytes, with zeros past the key's end, as a signed number that orders as they do. */
  private static long word(byte[] bytes, int length, int offset) {
    int missing = Math.max(0, offset + Long.BYTES - length);
    long word =
        missing >= Long.BYTES ? 0 : (long) LONGS.get(bytes, offset) & (-1L << (8 * missing));
    return word ^ Long.MIN_VALUE;
  }
}

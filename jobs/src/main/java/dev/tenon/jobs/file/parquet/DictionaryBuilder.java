package dev.tenon.jobs.file.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.operators.rows.FieldStorage;
import java.util.Arrays;
import java.util.List;

/** Gives each distinct value of a chunk an id, for as long as that makes the chunk smaller. */
final class DictionaryBuilder {
  /** The limit of other writers. */
  static final int LARGEST_BYTES = 1 << 20;

  /** With more, the table leaves the cache, and a look-up costs twice what Snappy does. */
  private static final int MOST_NUMBERS = 1 << 15;

  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  private final PlainValues entries;
  private final int largestBytes;

  /** Open addressing. A key is a number, up to seven bytes, or a hash of more. */
  private long[] keys = new long[16];

  /** Beside each key its id plus one, or 0 if the place is free. */
  private int[] ids = new int[16];

  private int[] offsets = new int[8];

  DictionaryBuilder(int width) {
    entries = new PlainValues(width);
    largestBytes = width == PlainValues.VARIABLE ? LARGEST_BYTES : MOST_NUMBERS * width;
  }

  PlainValues entries() {
    return entries;
  }

  long bufferedBytes() {
    return entries.bytes().length
        + (long) keys.length * (Long.BYTES + Integer.BYTES)
        + (long) offsets.length * Integer.BYTES;
  }

  /** Gives texts the first ids, whether or not rows will have them. */
  void reserve(List<String> texts) {
    PlainValues page = new PlainValues(PlainValues.VARIABLE);
    for (String text : texts) {
      byte[] utf8 = text.getBytes(UTF_8);
      byte[] plain = new byte[Integer.BYTES + utf8.length];
      LittleEndian.wrap(plain, 0, plain.length).putInt(utf8.length).put(utf8);
      page.add(plain, 0, plain.length);
    }
    addBytes(page, new int[texts.size()]);
  }

  /** How many bits an id takes. */
  int idWidth() {
    return Math.max(
        1, Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(0, entries.count() - 1)));
  }

  /**
   * Finds the ids of a page's values. If that does not pay, the entries stay as they were and no
   * more pages can be added.
   *
   * @param last whether the chunk ends with this page
   */
  boolean add(PlainValues page, int[] target, boolean last) {
    if (page.size() > (long) largestBytes * page.count()) {
      return false;
    }
    int size = entries.size();
    int count = entries.count();
    if (page.width() == PlainValues.VARIABLE) {
      addBytes(page, target);
    } else {
      addNumbers(page, target);
    }
    boolean pays = entries.size() <= largestBytes && (count > 0 || promises(page, last));
    if (!pays) {
      entries.truncate(size, count);
    }
    return pays;
  }

  /** Judges by the first page. */
  private boolean promises(PlainValues page, boolean last) {
    if (entries.size() + (long) page.count() * idWidth() / Byte.SIZE <= page.size()) {
      return true;
    }
    // The distinct values to expect in a page, if they are drawn from as many as there is room for.
    double room = (double) largestBytes * entries.count() / entries.size();
    return !last && entries.count() < -room * Math.expm1(-page.count() / room);
  }

  private void addNumbers(PlainValues page, int[] target) {
    for (int i = 0, count = page.count(); i < count; i++) {
      long key = page.leftAligned(i);
      int place = place(key);
      while (ids[place] != 0 && keys[place] != key) {
        place = (place + 1) & (ids.length - 1);
      }
      target[i] =
          ids[place] != 0
              ? ids[place] - 1
              : insert(place, key, page.bytes(), i * page.width(), page.width());
    }
  }

  private void addBytes(PlainValues page, int[] target) {
    byte[] bytes = page.bytes();
    for (int i = 0, at = 0, count = page.count(); i < count; i++) {
      int end = at + Integer.BYTES + LittleEndian.getInt(bytes, at);
      long key = key(bytes, at + Integer.BYTES, end);
      int place = place(key);
      while (ids[place] != 0
          && (keys[place] != key || (key >= 0 && !isEntry(ids[place] - 1, bytes, at, end)))) {
        place = (place + 1) & (ids.length - 1);
      }
      target[i] = ids[place] != 0 ? ids[place] - 1 : insert(place, key, bytes, at, end - at);
      at = end;
    }
  }

  /** Negative if it is the bytes themselves. */
  private static long key(byte[] bytes, int from, int to) {
    if (to - from < Long.BYTES) {
      return FieldStorage.inline(bytes, from, to - from);
    }
    long hash = (long) to - from;
    for (int at = from; at < to - Long.BYTES; at += Long.BYTES) {
      hash = mix(hash ^ LittleEndian.getLong(bytes, at));
    }
    return mix(hash ^ LittleEndian.getLong(bytes, to - Long.BYTES)) >>> 1;
  }

  private static long mix(long bits) {
    return (bits ^ bits >>> Integer.SIZE) * GOLDEN_RATIO;
  }

  private int place(long key) {
    return (int) (mix(key) >>> Long.numberOfLeadingZeros(ids.length - 1L));
  }

  private boolean isEntry(int id, byte[] bytes, int from, int to) {
    int start = offsets[id];
    return Arrays.equals(
        entries.bytes(), start, Math.min(entries.size(), start + to - from), bytes, from, to);
  }

  private int insert(int place, long key, byte[] source, int offset, int length) {
    int id = entries.count();
    keys[place] = key;
    ids[place] = id + 1;
    offsets[id] = entries.size();
    entries.add(source, offset, length);
    if (entries.count() == offsets.length) {
      grow();
    }
    return id;
  }

  /** A small table is kept sparse, since a probe that goes on is a branch that was not foreseen. */
  private void grow() {
    long[] oldKeys = keys;
    int[] oldIds = ids;
    offsets = Arrays.copyOf(offsets, 2 * offsets.length);
    keys = new long[Math.max(2 * offsets.length, Math.min(8 * offsets.length, 1 << 15))];
    ids = new int[keys.length];
    for (int old = 0; old < oldIds.length; old++) {
      if (oldIds[old] != 0) {
        int place = place(oldKeys[old]);
        while (ids[place] != 0) {
          place = (place + 1) & (ids.length - 1);
        }
        keys[place] = oldKeys[old];
        ids[place] = oldIds[old];
      }
    }
  }
}

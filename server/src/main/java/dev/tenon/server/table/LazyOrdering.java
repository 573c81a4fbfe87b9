package dev.tenon.server.table;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.values.KeyBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows under one query, sorted only where somebody is looking.
 *
 * <p>Sort keys drawn at random cut the order into buckets of some hundred rows. A cold bucket is
 * only a count, and each row notes which bucket it is in; so a change costs one binary search, a
 * new sort one pass over the table, and either takes two bytes a row. The counts say which buckets
 * hold a slice. Reading it finds their rows and sorts them, and they stay sorted while they are
 * read.
 */
public final class LazyOrdering {
  private static final char IN_NO_BUCKET = 0;
  private static final int FETCHED_TOGETHER = 128;
  private static final int USUAL_BUCKETS = 4096;
  private static final int MOST_BUCKETS = 4 * USUAL_BUCKETS;

  /** Cold rows past this many buckets' worth are not sorted in one go; the cuts are drawn again. */
  private static final int MOST_BUCKETS_TO_SORT = 32;

  private final KeptTable table;
  private final RowQuery query;
  private final int leastBucketRows;
  private final KeyBuffer key = new KeyBuffer();
  private final SplittableRandom random = new SplittableRandom(0);

  /** The slots by sort key, for each bucket that is not cold. */
  private final Map<Character, NavigableMap<byte[], Integer>> sorted = new HashMap<>();

  /** The keys of {@link #sorted}, in a form that is quicker to ask. */
  private final BitSet isSorted = new BitSet();

  private final BitSet wasRead = new BitSet();
  private BucketCounts buckets = new BucketCounts();
  private char[] bucketOf = {};
  private int size;

  /** The slots below this are in their buckets. */
  private int placed;

  private boolean justCut;
  private int holders;

  LazyOrdering(KeptTable table, RowQuery query, int leastBucketRows) {
    this.table = table;
    this.query = query;
    this.leastBucketRows = leastBucketRows;
    cut();
  }

  public RowQuery query() {
    return query;
  }

  /** How many rows pass the filters, once it is ready. */
  public int size() {
    return size;
  }

  boolean isReady() {
    return placed == Integer.MAX_VALUE;
  }

  /** Counts a holder in or out, and returns how many there are. */
  int addHolders(int change) {
    holders += change;
    return holders;
  }

  /** Goes on with the pass over the table that makes it ready. */
  void advance(int slots) {
    int end = (int) Math.min(table.slots(), (long) placed + slots);
    for (int slot = placed; slot < end; slot++) {
      if (slot % FETCHED_TOGETHER == 0) {
        for (int next = slot; next < Math.min(end, slot + FETCHED_TOGETHER); next++) {
          table.fetch(next);
        }
      }
      RowCells row = table.cells(slot);
      if (row != null) {
        add(slot, row);
      }
    }
    placed = end == table.slots() ? Integer.MAX_VALUE : end;
  }

  /** Whether a change can move a row. Null stands for no row. */
  boolean isMovedBy(int slot, @Nullable RowCells before, @Nullable RowCells after) {
    return slot < placed && (before == null || after == null || query.tellsApart(before, after));
  }

  char bucketOf(int slot) {
    return slot < bucketOf.length ? bucketOf[slot] : IN_NO_BUCKET;
  }

  /** Takes note of a change that it {@link #isMovedBy}, while the slot still has its key. */
  void move(int slot, @Nullable RowCells before, @Nullable RowCells after) {
    if (before != null) {
      remove(slot, before);
    }
    if (after != null) {
      add(slot, after);
    }
  }

  /** The rows from a place on, or null if the ordering must first be advanced until it is ready. */
  public @Nullable List<KeptTable.KeptRow> slice(int first, int count) {
    if (!isReady()) {
      return null;
    }
    List<Character> needed = new ArrayList<>();
    long start = 0;
    long skip = 0;
    for (int place = 0; place < buckets.size() && start < (long) first + count; place++) {
      int rows = buckets.count(buckets.numberAt(place));
      if (rows > 0 && start + rows > first) {
        skip = needed.isEmpty() ? first - start : skip;
        needed.add(buckets.numberAt(place));
      }
      start += rows;
    }
    List<Character> cold = needed.stream().filter(bucket -> !isSorted.get(bucket)).toList();
    long coldRows = cold.stream().mapToLong(buckets::count).sum();
    if (!justCut
        && (buckets.size() > MOST_BUCKETS
            || coldRows - count > (long) MOST_BUCKETS_TO_SORT * bucketRows())) {
      cut();
      return null;
    }
    justCut = false;
    sort(cold);
    List<KeptTable.KeptRow> rows = new ArrayList<>();
    for (char bucket : needed) {
      wasRead.set(bucket);
      for (int slot : slotsOf(bucket).values()) {
        if (skip-- <= 0 && rows.size() < count) {
          rows.add(table.row(slot));
        }
      }
      splitIfLarge(bucket);
    }
    return rows;
  }

  /** Lets the buckets go cold that nobody has read since the last call. */
  void cool() {
    isSorted.and(wasRead);
    sorted.keySet().removeIf(bucket -> !isSorted.get(bucket));
    wasRead.clear();
  }

  private int bucketRows() {
    return Math.max(leastBucketRows, table.slots() / USUAL_BUCKETS + 1);
  }

  /** Starts again with empty buckets. */
  private void cut() {
    buckets = new BucketCounts();
    for (int draws = table.slots() / bucketRows(); draws > 0; draws--) {
      int slot = random.nextInt(table.slots());
      RowCells row = table.cells(slot);
      if (row != null && query.admits(row)) {
        buckets.startAt(sortKey(slot, row));
      }
    }
    sorted.clear();
    isSorted.clear();
    bucketOf = new char[table.slots()];
    size = 0;
    placed = 0;
    justCut = true;
  }

  private void add(int slot, RowCells row) {
    if (!query.admits(row)) {
      return;
    }
    query.sortKey(row, table.key(slot), key);
    char bucket = buckets.find(key);
    if (slot >= bucketOf.length) {
      bucketOf = Arrays.copyOf(bucketOf, table.capacity());
    }
    bucketOf[slot] = bucket;
    buckets.addToCount(bucket, 1);
    size++;
    if (isSorted.get(bucket)) {
      slotsOf(bucket).put(key.toBytes(), slot);
    }
  }

  private void remove(int slot, RowCells row) {
    char bucket = bucketOf(slot);
    if (bucket == IN_NO_BUCKET) {
      return;
    }
    bucketOf[slot] = IN_NO_BUCKET;
    buckets.addToCount(bucket, -1);
    size--;
    if (isSorted.get(bucket)) {
      slotsOf(bucket).remove(sortKey(slot, row));
    }
  }

  private void sort(List<Character> cold) {
    if (cold.isEmpty()) {
      return;
    }
    boolean[] wanted = new boolean[buckets.size() + 1];
    cold.forEach(bucket -> wanted[bucket] = true);
    int[] slots = new int[cold.stream().mapToInt(buckets::count).sum()];
    char[] numbers = bucketOf;
    for (int slot = 0, found = 0; slot < numbers.length; slot++) {
      if (wanted[numbers[slot]]) {
        slots[found++] = slot;
      }
    }
    Arrays.stream(slots).forEach(table::fetch);
    for (int slot : slots) {
      slotsOf(numbers[slot]).put(sortKey(slot, requireNonNull(table.cells(slot))), slot);
    }
  }

  /** Moves the last rows of a sorted bucket to new ones, until it has about the usual size. */
  private void splitIfLarge(char bucket) {
    int usual = bucketRows();
    NavigableMap<byte[], Integer> slots = slotsOf(bucket);
    while (slots.size() > 2 * usual) {
      List<Map.Entry<byte[], Integer>> last =
          Stream.generate(slots::pollLastEntry).limit(usual).toList();
      char upper = buckets.startAt(last.get(usual - 1).getKey());
      for (Map.Entry<byte[], Integer> moved : last) {
        slotsOf(upper).put(moved.getKey(), moved.getValue());
        bucketOf[moved.getValue()] = upper;
      }
      buckets.addToCount(upper, usual);
      buckets.addToCount(bucket, -usual);
    }
  }

  /** From now on the bucket counts as sorted. */
  private NavigableMap<byte[], Integer> slotsOf(char bucket) {
    isSorted.set(bucket);
    return sorted.computeIfAbsent(bucket, cold -> new TreeMap<>(Arrays::compareUnsigned));
  }

  private byte[] sortKey(int slot, RowCells row) {
    query.sortKey(row, table.key(slot), key);
    return key.toBytes();
  }
}

package dev.tenon.server.table;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.values.KeyBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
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
  private static final int USUAL_BUCKETS = 4096;
  private static final int MOST_BUCKETS = 4 * USUAL_BUCKETS;

  /** Cold rows past this many buckets' worth are not sorted in one go; the cuts are drawn again. */
  private static final int MOST_BUCKETS_TO_SORT = 32;

  private final KeptTable table;
  private final RowQuery query;
  private final int leastBucketRows;
  private final KeyBuffer key = new KeyBuffer();
  private final SplittableRandom random = new SplittableRandom(0);
  private final List<Bucket> inOrder = new ArrayList<>();

  /** A bucket's number is its place here, from 1. */
  private final List<Bucket> byNumber = new ArrayList<>();

  private char[] bucketOf = {};
  private int size;

  /** The slots below this are in their buckets. */
  private int placed;

  private boolean justCut;
  private int holders;

  private static final class Bucket {
    final char number;
    final byte[] lowest;
    final long prefix;
    int count;

    /** The slots by sort key; null while the bucket is cold. */
    @Nullable NavigableMap<byte[], Integer> sorted;

    boolean wasRead;

    Bucket(int number, byte[] lowest) {
      this.number = (char) number;
      this.lowest = lowest;
      this.prefix = prefix(lowest, lowest.length);
    }
  }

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
      RowCells row = table.cells(slot);
      if (row != null) {
        add(slot, row);
      }
    }
    placed = end == table.slots() ? Integer.MAX_VALUE : end;
  }

  /** Takes note of a change, while the slot still has its key. Null stands for no row. */
  void update(int slot, @Nullable RowCells before, @Nullable RowCells after) {
    if (slot >= placed || (before != null && after != null && !query.tellsApart(before, after))) {
      return;
    }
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
    List<Bucket> needed = new ArrayList<>();
    long start = 0;
    long skip = 0;
    for (int i = 0; i < inOrder.size() && start < (long) first + count; i++) {
      Bucket bucket = inOrder.get(i);
      if (bucket.count > 0 && start + bucket.count > first) {
        skip = needed.isEmpty() ? first - start : skip;
        needed.add(bucket);
      }
      start += bucket.count;
    }
    List<Bucket> cold = needed.stream().filter(bucket -> bucket.sorted == null).toList();
    long coldRows = cold.stream().mapToLong(bucket -> bucket.count).sum();
    if (!justCut
        && (inOrder.size() > MOST_BUCKETS
            || coldRows - count > (long) MOST_BUCKETS_TO_SORT * bucketRows())) {
      cut();
      return null;
    }
    justCut = false;
    sort(cold);
    List<KeptTable.KeptRow> rows = new ArrayList<>();
    for (Bucket bucket : needed) {
      bucket.wasRead = true;
      for (int slot : requireNonNull(bucket.sorted).values()) {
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
    for (Bucket bucket : inOrder) {
      bucket.sorted = bucket.wasRead ? bucket.sorted : null;
      bucket.wasRead = false;
    }
  }

  private int bucketRows() {
    return Math.max(leastBucketRows, table.slots() / USUAL_BUCKETS + 1);
  }

  /** Starts again with empty buckets. */
  private void cut() {
    Set<byte[]> cuts = new TreeSet<>(Arrays::compareUnsigned);
    cuts.add(new byte[0]);
    for (int draws = table.slots() / bucketRows(); draws > 0; draws--) {
      int slot = random.nextInt(table.slots());
      RowCells row = table.cells(slot);
      if (row != null && query.admits(row)) {
        cuts.add(sortKey(slot, row));
      }
    }
    inOrder.clear();
    byNumber.clear();
    cuts.forEach(lowest -> inOrder.add(newBucket(lowest)));
    bucketOf = new char[table.slots()];
    size = 0;
    placed = 0;
    justCut = true;
  }

  private Bucket newBucket(byte[] lowest) {
    Bucket bucket = new Bucket(byNumber.size() + 1, lowest);
    byNumber.add(bucket);
    return bucket;
  }

  private void add(int slot, RowCells row) {
    if (!query.admits(row)) {
      return;
    }
    query.sortKey(row, table.key(slot), key);
    Bucket bucket = inOrder.get(find(key.array(), key.length()));
    if (slot >= bucketOf.length) {
      bucketOf = Arrays.copyOf(bucketOf, table.capacity());
    }
    bucketOf[slot] = bucket.number;
    bucket.count++;
    size++;
    if (bucket.sorted != null) {
      bucket.sorted.put(key.toBytes(), slot);
    }
  }

  private void remove(int slot, RowCells row) {
    if (slot >= bucketOf.length || bucketOf[slot] == IN_NO_BUCKET) {
      return;
    }
    Bucket bucket = byNumber.get(bucketOf[slot] - 1);
    bucketOf[slot] = IN_NO_BUCKET;
    bucket.count--;
    size--;
    if (bucket.sorted != null) {
      bucket.sorted.remove(sortKey(slot, row));
    }
  }

  /** The place of the last bucket that starts at or before a sort key. */
  private int find(byte[] sought, int length) {
    long prefix = prefix(sought, length);
    int low = 0;
    int high = inOrder.size() - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      Bucket bucket = inOrder.get(middle);
      if (bucket.prefix != prefix
          ? bucket.prefix < prefix
          : Arrays.compareUnsigned(bucket.lowest, 0, bucket.lowest.length, sought, 0, length)
              <= 0) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** The first eight bytes, as a signed number that orders as they do. */
  private static long prefix(byte[] bytes, int length) {
    long prefix = 0;
    for (int i = 0; i < Long.BYTES; i++) {
      prefix = prefix << 8 | (i < length ? bytes[i] & 0xff : 0);
    }
    return prefix ^ Long.MIN_VALUE;
  }

  private void sort(List<Bucket> cold) {
    if (cold.isEmpty()) {
      return;
    }
    boolean[] wanted = new boolean[byNumber.size() + 1];
    for (Bucket bucket : cold) {
      wanted[bucket.number] = true;
      bucket.sorted = new TreeMap<>(Arrays::compareUnsigned);
    }
    char[] numbers = bucketOf;
    for (int slot = 0; slot < numbers.length; slot++) {
      if (wanted[numbers[slot]]) {
        requireNonNull(byNumber.get(numbers[slot] - 1).sorted)
            .put(sortKey(slot, requireNonNull(table.cells(slot))), slot);
      }
    }
  }

  /** Moves the last rows of a sorted bucket to new ones, until it has about the usual size. */
  private void splitIfLarge(Bucket bucket) {
    NavigableMap<byte[], Integer> sorted = requireNonNull(bucket.sorted);
    int usual = bucketRows();
    while (bucket.count > 2 * usual) {
      NavigableMap<byte[], Integer> moved = new TreeMap<>(Arrays::compareUnsigned);
      while (moved.size() < usual) {
        Map.Entry<byte[], Integer> last = sorted.pollLastEntry();
        moved.put(last.getKey(), last.getValue());
      }
      Bucket upper = newBucket(moved.firstKey());
      upper.sorted = moved;
      upper.count = usual;
      bucket.count -= usual;
      moved.values().forEach(slot -> bucketOf[slot] = upper.number);
      inOrder.add(find(bucket.lowest, bucket.lowest.length) + 1, upper);
    }
  }

  private byte[] sortKey(int slot, RowCells row) {
    query.sortKey(row, table.key(slot), key);
    return key.toBytes();
  }
}

package dev.tenon.server.table;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * A table's current rows, each in a numbered slot, and the orderings that viewers hold on them.
 * Viewers with the same query share one. Of a log, only the newest rows are kept.
 */
public final class KeptTable {
  /** The heap that a slot takes beside the bytes of its row and key: arrays, headers, map entry. */
  private static final int SLOT_BYTES = 144;

  private final TableSchema schema;
  private final int logRows;
  private final int bucketRows;
  private final int timeColumn;
  private final Map<RowKey, Integer> slotOf = new HashMap<>();
  private final Deque<Integer> freeSlots = new ArrayDeque<>();
  private final PriorityQueue<RowKey> oldestFirst = new PriorityQueue<>(Comparator.reverseOrder());
  private final List<LazyOrdering> orderings = new ArrayList<>();
  private final List<LazyOrdering> moved = new ArrayList<>();
  private final RowCells visited;
  private final RowCells before;
  private final RowCells after;
  private byte[] @Nullable [] rows = new byte[16][];
  private byte[][] keys = new byte[16][];
  private long[] ids = new long[16];
  private int slots;
  private long contentBytes;
  private long version;

  @SuppressWarnings("UnusedVariable") // keeps the compiler from dropping the reads in fetch
  private int fetched;

  /**
   * One version of a row. A new version has another array.
   *
   * @param id stays the same until the row is deleted
   */
  public record KeptRow(long id, byte[] bytes) {}

  private record RowKey(byte[] bytes) implements Comparable<RowKey> {
    @Override
    public boolean equals(Object other) {
      return other instanceof RowKey key && Arrays.equals(bytes, key.bytes);
    }

    /** FNV-1a. {@link Arrays#hashCode} gives most consecutive numbers a hash that others have. */
    @Override
    public int hashCode() {
      int hash = 0x811c9dc5;
      for (byte b : bytes) {
        hash = (hash ^ (b & 0xff)) * 0x01000193;
      }
      return hash;
    }

    @Override
    public int compareTo(RowKey other) {
      return Arrays.compareUnsigned(bytes, other.bytes);
    }
  }

  KeptTable(TableSchema schema, int logRows, int bucketRows) {
    this.schema = schema;
    this.logRows = logRows;
    this.bucketRows = bucketRows;
    this.timeColumn = schema.time() == null ? -1 : schema.names().indexOf(schema.time());
    this.visited = new RowCells(schema);
    this.before = new RowCells(schema);
    this.after = new RowCells(schema);
  }

  public int size() {
    return slotOf.size();
  }

  /** Grows with every change. */
  public long version() {
    return version;
  }

  /** An estimate of the heap that it takes. */
  long bytes() {
    return contentBytes + (long) slots * SLOT_BYTES + orderings.size() * orderingBytes();
  }

  long orderingBytes() {
    return (long) capacity() * Character.BYTES;
  }

  /** Sets the row of a key, unless that has a later time. A log's keys put its newest row first. */
  void put(byte[] key, byte[] row) {
    RowKey rowKey = new RowKey(key);
    Integer slot = slotOf.get(rowKey);
    if (slot == null) {
      set(takeSlot(rowKey), row);
    } else if (!isOutdated(row, requireNonNull(rows[slot]))) {
      set(slot, row);
    }
    if (schema.key().isEmpty()) {
      oldestFirst.add(rowKey);
      if (oldestFirst.size() > logRows) {
        delete(oldestFirst.remove().bytes());
      }
    }
  }

  void delete(byte[] key) {
    Integer slot = slotOf.remove(new RowKey(key));
    if (slot != null) {
      set(slot, null);
      contentBytes -= key.length;
      freeSlots.push(slot);
    }
  }

  Optional<LazyOrdering> ordering(RowQuery query) {
    return orderings.stream().filter(ordering -> ordering.query().equals(query)).findFirst();
  }

  /** The ordering for a query, which is kept up to date until it is released. */
  LazyOrdering hold(RowQuery query) {
    LazyOrdering ordering =
        ordering(query).orElseGet(() -> new LazyOrdering(this, query, bucketRows));
    if (ordering.addHolders(1) == 1) {
      orderings.add(ordering);
    }
    return ordering;
  }

  public void release(LazyOrdering ordering) {
    if (ordering.addHolders(-1) == 0) {
      orderings.remove(ordering);
    }
  }

  /** Works on the oldest ordering that is not ready, and returns whether there was one. */
  boolean advance(int rowCount) {
    Optional<LazyOrdering> next =
        orderings.stream().filter(ordering -> !ordering.isReady()).findFirst();
    next.ifPresent(ordering -> ordering.advance(rowCount));
    return next.isPresent();
  }

  void cool() {
    orderings.forEach(LazyOrdering::cool);
  }

  /** The rows as they are now, for another thread to read. */
  public TableSnapshot snapshot() {
    return new TableSnapshot(schema, Arrays.copyOf(keys, slots), Arrays.copyOf(rows, slots));
  }

  /** How many slots have been used. Those of deleted rows are empty until they are used again. */
  int slots() {
    return slots;
  }

  int capacity() {
    return rows.length;
  }

  /** The slot's cells until the next call, or null if it is empty. */
  @Nullable RowCells cells(int slot) {
    byte[] row = rows[slot];
    return row == null ? null : visited.at(row);
  }

  /** Brings a slot into the cache. In a loop that does nothing else, the misses overlap. */
  void fetch(int slot) {
    byte[] row = rows[slot];
    fetched += keys[slot].length + (row == null ? 0 : row[row.length / 2] + row[row.length - 1]);
  }

  byte[] key(int slot) {
    return keys[slot];
  }

  KeptRow row(int slot) {
    return new KeptRow(ids[slot], requireNonNull(rows[slot]));
  }

  private boolean isOutdated(byte[] row, byte[] current) {
    if (timeColumn < 0) {
      return false;
    }
    KeyBuffer time = after.at(row).key(timeColumn);
    KeyBuffer currentTime = before.at(current).key(timeColumn);
    return Arrays.compareUnsigned(
            time.array(), 0, time.length(), currentTime.array(), 0, currentTime.length())
        < 0;
  }

  private int takeSlot(RowKey key) {
    int slot = freeSlots.isEmpty() ? slots++ : freeSlots.pop();
    if (slot == capacity()) {
      int larger = slot + slot / 2;
      rows = Arrays.copyOf(rows, larger);
      keys = Arrays.copyOf(keys, larger);
      ids = Arrays.copyOf(ids, larger);
    }
    slotOf.put(key, slot);
    keys[slot] = key.bytes();
    ids[slot] = version;
    contentBytes += key.bytes().length;
    return slot;
  }

  private void set(int slot, byte @Nullable [] row) {
    byte[] old = rows[slot];
    RowCells was = old == null ? null : before.at(old);
    RowCells is = row == null ? null : after.at(row);
    moved.clear();
    for (LazyOrdering ordering : orderings) {
      if (ordering.isMovedBy(slot, was, is)) {
        moved.add(ordering);
      }
    }
    for (LazyOrdering ordering : moved) {
      fetched += ordering.bucketOf(slot); // as in fetch
    }
    for (LazyOrdering ordering : moved) {
      ordering.move(slot, was, is);
    }
    rows[slot] = row;
    contentBytes += (row == null ? 0 : row.length) - (old == null ? 0 : old.length);
    version++;
  }
}

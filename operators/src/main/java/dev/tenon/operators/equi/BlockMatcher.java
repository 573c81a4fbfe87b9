package dev.tenon.operators.equi;

import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Probes a {@link JoinTable} with batches of keys, for one thread. It pairs the numbers of probe
 * rows with copies of build rows, which are then unpacked a column at a time.
 */
final class BlockMatcher {
  /** Pairs are sent once their rows have about so many bytes. */
  private static final int MOST_BYTES = 1 << 20;

  /** Which pairs are made. */
  enum Pairing {
    /** Rows are only marked as matched. */
    NONE,
    MATCHES,
    /** A probe row without a match is paired with nulls. */
    MATCHES_OR_NULLS
  }

  /** Takes pairs in the order of their probe rows, and then of the table. */
  interface Pairs {
    /** The array has a number for each of the build rows, and is valid only during the call. */
    void accept(int[] probeRows, KeyedBatch buildRows);
  }

  private final JoinTable table;
  private final JoinTable.Finder finder;
  private final Pairing pairing;
  private final int[] probeRows;
  private final int[] offsets;

  /** Zeros for a row of nulls, and then the build rows. */
  private byte[] copies;

  private int copied;
  private int pairs;
  private long repeatedBytes;
  private ColumnBatch probe = new ColumnBatch(0, List.of());
  private Pairs target = (rows, build) -> {};

  BlockMatcher(JoinTable table, Pairing pairing, int resultWidth) {
    this.table = table;
    this.finder = table.new Finder();
    this.pairing = pairing;
    this.probeRows = new int[ColumnBatch.rowsFor(resultWidth)];
    this.offsets = new int[probeRows.length];
    this.copied = table.codec().nullRowBytes();
    this.copies = new byte[copied + Long.BYTES];
  }

  /** Sends all pairs of some rows, and returns the numbers of those that have no match. */
  BitSet match(KeyVector keys, ColumnBatch rows, Pairs pairsTarget) {
    probe = rows;
    target = pairsTarget;
    BitSet unmatched = new BitSet();
    for (int from = 0; from < rows.rowCount(); from += JoinTable.BATCH) {
      int size = Math.min(JoinTable.BATCH, rows.rowCount() - from);
      matchAll(finder.find(keys, from, size), keys, from, size, unmatched);
    }
    flush();
    return unmatched;
  }

  private void matchAll(long[] found, KeyVector keys, int from, int size, BitSet unmatched) {
    for (int i = 0; i < size; i++) {
      if (!matchRow(found[i], keys, from + i)) {
        unmatched.set(from + i);
        if (pairing == Pairing.MATCHES_OR_NULLS) {
          add(from + i, 0);
        }
      }
    }
  }

  private boolean matchRow(long first, KeyVector keys, int row) {
    boolean matched = false;
    for (long entry = first, header; entry != JoinTable.NONE; entry = JoinTable.next(header)) {
      header = table.header(entry);
      int end = copied + JoinTable.rowBytes(header);
      if (end + Long.BYTES > copies.length) {
        grow(end + Long.BYTES);
      }
      table.copyRow(entry, header, copies, copied);
      int offset = EntryCodec.afterTail(copies, copied, keys.tails(), row);
      if (offset >= 0) {
        matched = true;
        boolean fresh = table.markMatched(entry, header);
        if (pairing != Pairing.NONE) {
          copied = end;
          add(row, offset);
        } else if (!fresh) {
          // Whoever marked this entry marks the rest.
          break;
        }
      }
    }
    return matched;
  }

  private void grow(int needed) {
    copies = Arrays.copyOf(copies, Math.max(needed, Math.min(2 * copies.length, 2 * MOST_BYTES)));
  }

  private void add(int probeRow, int offset) {
    if (pairs > 0 && probeRows[pairs - 1] == probeRow) {
      countRepeat(probeRow);
    }
    probeRows[pairs] = probeRow;
    offsets[pairs++] = offset;
    if (pairs == probeRows.length || copied + repeatedBytes >= MOST_BYTES) {
      flush();
    }
  }

  /** A probe row is copied for each of its matches when the result is sent or written. */
  private void countRepeat(int probeRow) {
    for (ColumnVector vector : probe.vectors()) {
      long slot = vector.slots()[probeRow];
      repeatedBytes += vector.isOnHeap(slot) ? (int) slot : 0;
    }
  }

  private void flush() {
    if (pairs == 0) {
      return;
    }
    target.accept(probeRows, table.codec().read(copies, offsets, pairs));
    // The result may have the old array as its heap.
    int start = table.codec().nullRowBytes();
    copies = new byte[start + Long.BYTES + Math.min(copied + copied / 8, 2 * MOST_BYTES)];
    copied = start;
    pairs = 0;
    repeatedBytes = 0;
  }
}

package dev.tenon.operators.equi;

import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.BlockSequencer;
import dev.tenon.operators.batch.KeyBytes;
import dev.tenon.operators.batch.KeyColumns;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.operators.batch.Transposition;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Conversion;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Joins blocks of a left side that is in order to a table of right rows. It finds pairs of row
 * numbers, and then gathers each column once. Where every left row has one result, its columns are
 * not touched.
 */
final class ColumnMatcher {
  private static final int MOST_RIGHT_BYTES = 1 << 20;

  private final JoinTable.Probe table;
  private final JoinLayout layout;
  private final JoinKind how;
  private final KeyColumns keyColumns;
  private final RowKey keys;
  private final Consumer<Block> target;
  private final BlockSequencer order = new BlockSequencer();
  private final KeyBuffer key = new KeyBuffer();
  private final KeyBuffer batchKeys = new KeyBuffer();
  private final int[] keyEnds = new int[JoinTable.BATCH + 1];
  private final int[] hashes = new int[JoinTable.BATCH];
  private final int[] leftRows;
  private final int[] rightStarts;
  private byte[] rightRows = new byte[1 << 10];
  private int rightSize;
  private long repeatedBytes;
  private int pairs;
  private ColumnBatch left = new ColumnBatch(0, List.of());
  private byte[] prefix = {};
  private long sent;

  /** Takes the keys of the key columns' own rows. */
  ColumnMatcher(
      JoinTable table,
      JoinLayout layout,
      JoinKind how,
      KeyColumns keyColumns,
      RowKey keys,
      Consumer<Block> target) {
    this.table = table.probe();
    this.layout = layout;
    this.how = how;
    this.keyColumns = keyColumns;
    this.keys = keys;
    this.target = target;
    this.leftRows = new int[ColumnBatch.rowsFor(layout.schema().width())];
    this.rightStarts = new int[leftRows.length];
  }

  /**
   * Whether every left column reaches the result as it is. A key that both sides share may be
   * widened.
   */
  static boolean suits(JoinLayout layout) {
    return IntStream.range(0, layout.left().width())
        .allMatch(
            i ->
                Conversion.between(
                        new ColumnRef(layout.left(), i), layout.schema().column(i), layout.zone())
                    == null);
  }

  /** Returns how many of the rows found no match. */
  long match(Block block) {
    long unmatched = 0;
    order.take(block);
    left = block.columns();
    prefix = block.start();
    if (how.keepsUnmatchedRight()) {
      KeyBuffer position = new KeyBuffer();
      position.putByte(JoinSide.LEFT.ordinal());
      position.putBytes(prefix, 0, prefix.length);
      prefix = position.toBytes();
    }
    sent = 0;
    Block.Cursor rows = keyColumns.rows(left);
    for (int first = 0; first < left.rowCount(); first += hashes.length) {
      int size = readKeys(rows);
      table.prefetch(hashes, size);
      for (int i = 0; i < size; i++) {
        unmatched += matchRow(first + i, i) ? 0 : 1;
      }
    }
    flush();
    return unmatched;
  }

  private int readKeys(Block.Cursor rows) {
    batchKeys.clear();
    int size = 0;
    while (size < hashes.length && rows.next()) {
      key.clear();
      keys.write(rows, key);
      batchKeys.putBytes(key.array(), 0, key.length());
      hashes[size] = (int) KeyBytes.hash(key.array(), 0, key.length());
      keyEnds[++size] = batchKeys.length();
    }
    return size;
  }

  private boolean matchRow(int row, int inBatch) {
    int start = keyEnds[inBatch];
    KeyedRow partner =
        table.find(batchKeys.array(), start, keyEnds[inBatch + 1] - start, hashes[inBatch]);
    boolean matched = partner != null;
    for (; partner != null; partner = table.nextOfKey()) {
      boolean fresh = table.markMatched();
      if (how.hasRightColumns()) {
        add(row, keep(partner));
      } else if (!fresh) {
        break;
      }
    }
    if (JoinSide.LEFT.standsAlone(how, matched)) {
      add(row, -1);
    }
    return matched;
  }

  private int keep(KeyedRow partner) {
    int start = rightSize;
    rightSize += partner.rowLength();
    if (rightSize > rightRows.length) {
      rightRows =
          Arrays.copyOf(
              rightRows, Math.max(rightSize, Math.min(2 * rightRows.length, 2 * MOST_RIGHT_BYTES)));
    }
    System.arraycopy(partner.bytes(), partner.rowOffset(), rightRows, start, partner.rowLength());
    return start;
  }

  private void add(int leftRow, int rightStart) {
    leftRows[pairs] = leftRow;
    rightStarts[pairs++] = rightStart;
    if (pairs == leftRows.length || rightSize >= MOST_RIGHT_BYTES || repeatsLargeRow(leftRow)) {
      flush();
    }
  }

  /** A left row is copied for each of its matches when the block is packed or sent. */
  private boolean repeatsLargeRow(int leftRow) {
    if (pairs < 2 || leftRows[pairs - 2] != leftRow) {
      return false;
    }
    for (ColumnVector vector : left.vectors()) {
      long slot = vector.slots()[leftRow];
      repeatedBytes += vector.isOnHeap(slot) ? (int) slot : 0;
    }
    return repeatedBytes >= MOST_RIGHT_BYTES;
  }

  private void flush() {
    if (pairs == 0) {
      return;
    }
    ColumnBatch ofLeft = left.gather(leftRows, pairs);
    List<ColumnVector> vectors = new ArrayList<>();
    for (JoinLayout.Origin origin : layout.origins()) {
      vectors.add(
          origin.left() != JoinLayout.Origin.NONE
              ? ofLeft.vector(origin.left())
              : Transposition.readColumn(
                  layout.right(), origin.right(), rightRows, rightStarts, pairs));
    }
    target.accept(order.next(Block.of(0, new ColumnBatch(pairs, vectors), prefix, sent)));
    sent += pairs;
    pairs = 0;
    // The block may have the old array as its heap.
    rightRows = new byte[Math.min(rightSize + rightSize / 8, 2 * MOST_RIGHT_BYTES)];
    rightSize = 0;
    repeatedBytes = 0;
  }
}

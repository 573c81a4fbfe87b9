package dev.tenon.operators.batch.sort;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.spill.Spool;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorts any number of rows by their keys. Those that fit on the heap are sorted there. Others are
 * sorted a heapful at a time into spooled runs, which are merged: in several passes, if there are
 * too many for one.
 */
public final class ColumnSorter {
  private static final int FAN_IN = 256;
  private static final int SMALLEST_BATCH = 16 << 10;

  private final RadixSort radix = new RadixSort();
  private final long runBytes;

  /** Takes how much it may sort at a time. That needs about three times as much of the heap. */
  public ColumnSorter(long runBytes) {
    this.runBytes = runBytes;
  }

  /**
   * The rows of a spool, in order.
   *
   * @param heldBytes how much of them may be on the heap while they are read
   */
  public KeyedBatches sorted(Spool unsorted, long heldBytes) throws IOException {
    KeyedBatches source = unsorted.batches();
    if (unsorted.size() <= heldBytes) {
      KeyedBatch all = read(source, unsorted.size());
      return all == null ? source : sorted(all);
    }
    long expectedRuns = Math.min(FAN_IN, unsorted.size() / runBytes + 1);
    long batchBytes = Math.max(heldBytes / expectedRuns, Math.min(heldBytes, SMALLEST_BATCH));
    List<Spool> runs = new ArrayList<>();
    for (KeyedBatch run; (run = read(source, Math.min(runBytes, unsorted.size()))) != null; ) {
      runs.add(spool(sorted(run), unsorted.another(), batchBytes));
    }
    int largest = runs.stream().mapToInt(Spool::largestBlock).max().orElseThrow();
    // Batches come out up to half as large again as they were asked for.
    long last = Math.max(1, Math.min(FAN_IN, 2 * heldBytes / largest));
    long fanIn = Math.max(2, Math.min(FAN_IN, 2 * runBytes / largest));
    while (runs.size() > last) {
      List<Spool> oldest = runs.subList(0, (int) Math.min(fanIn, runs.size() - last + 1));
      Spool merged = spool(merged(oldest), unsorted.another(), batchBytes);
      oldest.clear();
      runs.add(merged);
    }
    return merged(runs);
  }

  /** The next batches as one, until they take a size; null if there is none. */
  private static @Nullable KeyedBatch read(KeyedBatches source, long bytes) throws IOException {
    BlockOutput.checkCancelled();
    KeyedBatch batch = source.next();
    if (batch == null) {
      return null;
    }
    long expectedRows = batch.rowCount() * (1 + bytes / 8 * 9 / batch.sizeInBytes());
    KeyedBatch.Builder all = new KeyedBatch.Builder(batch, (int) expectedRows);
    long left = bytes;
    do {
      all.add(batch, 0, batch.rowCount());
      left -= batch.sizeInBytes();
    } while (left > 0 && (batch = source.next()) != null);
    return all.batch();
  }

  private KeyedBatches sorted(KeyedBatch batch) {
    int[] order = radix.order(batch);
    long rows = batch.rowCount();
    int usual = Block.usualBytes(batch.rows().vectors().size());
    int[][] parts = new int[(int) Math.min(rows, batch.sizeInBytes() / usual + 1)][];
    Arrays.setAll(
        parts,
        part ->
            Arrays.copyOfRange(
                order,
                (int) (rows * part / parts.length),
                (int) (rows * (part + 1) / parts.length)));
    Deque<KeyedBatch> ready = new ArrayDeque<>();
    for (KeyedBatch part : batch.gatherEach(parts)) {
      ready.addAll(part.split());
    }
    return ready::poll;
  }

  private KeyedBatches merged(List<Spool> runs) throws IOException {
    if (runs.size() == 1) {
      return runs.get(0).batches();
    }
    RunFronts fronts = new RunFronts(runs.stream().map(Spool::batches).toList());
    return new KeyedBatches() {
      private KeyedBatches round = () -> null;

      @Override
      public @Nullable KeyedBatch next() throws IOException {
        KeyedBatch batch = round.next();
        KeyedBatch least = batch == null ? fronts.next() : null;
        if (least == null) {
          return batch;
        }
        round = sorted(least);
        return round.next();
      }
    };
  }

  private static Spool spool(KeyedBatches rows, Spool target, long batchBytes) throws IOException {
    for (KeyedBatch batch; (batch = rows.next()) != null; ) {
      for (KeyedBatch part : batch.split(batchBytes)) {
        target.add(part.encode());
      }
    }
    return target;
  }
}

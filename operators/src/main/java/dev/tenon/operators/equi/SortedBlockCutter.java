package dev.tenon.operators.equi;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.sort.ColumnSorter;
import dev.tenon.operators.batch.spill.Spool;
import dev.tenon.operators.batch.spill.TaskMemory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Keeps the promise of results in order when a side that seemed small was not. The results are
 * sorted, and cut into blocks where the probe side's blocks began.
 */
final class SortedBlockCutter {
  private final Spool results;
  private final long heapBytes;
  private final NavigableSet<byte[]> starts = new TreeSet<>(Arrays::compareUnsigned);

  SortedBlockCutter(TaskMemory memory, long heapBytes) {
    this.results = memory.spoolOnDisk();
    this.heapBytes = heapBytes;
  }

  /** Notes how the position of a block's first result starts, if it has one. */
  void begin(byte[] prefix) {
    starts.add(prefix);
  }

  /** Takes results whose only key is their position. */
  void add(KeyedBatch batch) {
    try {
      results.add(batch.encode());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void sendTo(Consumer<Block> target) throws IOException {
    KeyVector.Builder builder = new KeyVector.Builder(starts.size());
    starts.forEach(start -> builder.add(start, 0, start.length));
    KeyVector cuts = builder.vector();
    int passed = 0;
    KeyedBatches sorted = new ColumnSorter(heapBytes).sorted(results, heapBytes);
    for (KeyedBatch batch; (batch = sorted.next()) != null; ) {
      BlockOutput.checkCancelled();
      Block all = Block.at(batch.positions(), batch.rows());
      int from = 0;
      for (int row = 0; row < all.rowCount(); row++) {
        int before = passed;
        while (passed < starts.size() && cuts.compare(passed, batch.positions(), row) <= 0) {
          passed++;
        }
        if (passed > before && row > from) {
          target.accept(all.slice(from, row));
          from = row;
        }
      }
      target.accept(all.slice(from, all.rowCount()));
    }
  }
}

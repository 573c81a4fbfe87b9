package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.KeySample;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.series.PointColumn;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads one range's right rows into a window, one block ahead of the left's time. A block with a
 * row that should have come sooner disproves the order.
 */
final class RightFeed implements Closeable {
  /** How far out of order left rows may be, counted in right rows. */
  private static final int RECENT_ROWS = 1 << 14;

  private final OrderedAsOf join;
  private final Tallies tallies;
  private final TimedBatch.Reader batches;
  private final RightWindow window;
  private final int[] held;
  private final Runnable beforeCompaction;
  private final int range;
  private final int endOfOwned;
  private final long span;
  private final TreeMap<Long, Long> earliest = new TreeMap<>();
  private Scan.@Nullable Reader reader;
  private int piece;
  private int blocksRead;
  private @Nullable TimedBatch ahead;

  /** The time from which a left row needs the block ahead. */
  private long due = PointColumn.NONE;

  private @Nullable ColumnBatch carry;
  private long latestOwned = PointColumn.NONE;
  private long latestSought = PointColumn.NONE;
  private int compactAt = 8 * RECENT_ROWS;

  /** Calls back before the window's rows get new numbers. */
  RightFeed(
      OrderedAsOf join, int range, KeyNumbers numbers, Tallies tallies, Runnable beforeCompaction) {
    this.join = join;
    this.tallies = tallies;
    this.batches = new TimedBatch.Reader(join.right(), numbers);
    this.window = new RightWindow(join, numbers);
    this.held = join.held();
    this.beforeCompaction = beforeCompaction;
    this.range = range;
    this.span = Collections.max(join.offsets()) - Collections.min(join.offsets());
    this.piece = join.ranges().get(range).rightPiece();
    this.endOfOwned =
        range + 1 < join.ranges().size()
            ? join.ranges().get(range + 1).rightPiece()
            : join.rightScan().pieceCount();
  }

  RightWindow window() {
    return window;
  }

  /** The window's last row of a key at or before a time. */
  int find(int key, long time) throws IOException {
    while (time >= due) {
      advance(span == 0 ? Long.MAX_VALUE : time - span);
    }
    latestSought = Math.max(latestSought, time);
    return window.find(key, time);
  }

  /** Earlier offsets still need the rows after a time. */
  private void advance(long neededAfter) throws IOException {
    if (ahead != null) {
      compactIfLarge(neededAfter);
      window.append(ahead.rows().select(held), ahead.times(), ahead.keys());
    }
    ahead = read();
    if (carry == null && piece >= endOfOwned) {
      carry = window.carry();
    }
    if (ahead != null && ahead.earliest() <= latestSought) {
      throw OrderedAsOf.unfit("a right row is far behind the others");
    }
    // A block without a time says nothing of the next one.
    due =
        ahead == null
            ? Long.MAX_VALUE
            : ahead.earliest() == Long.MAX_VALUE ? PointColumn.NONE : ahead.earliest();
  }

  private void compactIfLarge(long neededAfter) {
    if (window.size() > compactAt || window.bytes() > OrderedAsOf.HEAP_BUDGET) {
      beforeCompaction.run();
      window.compact(Math.min(RECENT_ROWS, window.size() / 4) + window.countAfter(neededAfter));
      compactAt = Math.max(compactAt, 4 * window.size());
      if (window.bytes() > OrderedAsOf.HEAP_BUDGET / 4 * 3) {
        throw OrderedAsOf.unfit("the keys do not fit in memory");
      }
    }
  }

  private @Nullable TimedBatch read() throws IOException {
    for (; piece < join.rightScan().pieceCount(); piece++, blocksRead = 0) {
      BlockOutput.checkCancelled();
      reader = reader == null ? join.rightScan().open(piece) : reader;
      Block block = reader.next();
      if (block != null) {
        TimedBatch batch = batches.read(block.columns());
        if (piece < endOfOwned) {
          noteOwned(batch);
        }
        blocksRead++;
        return batch;
      }
      if (piece < endOfOwned) {
        reader.count(tallies);
      }
      close();
    }
    return null;
  }

  private void noteOwned(TimedBatch batch) {
    tallies.sample(KeySample.right(join.name()), () -> batch.describeFirst(join.right()));
    earliest.put(RangeReport.blockId(piece, blocksRead), batch.earliest());
    for (long time : batch.times()) {
      latestOwned = Math.max(latestOwned, time);
    }
    tallies.add(join.name(), Tally.What.NULL_RIGHT, batch.nulls(0, batch.size()));
  }

  /** Reads what is left of the pieces that the range owns. */
  RangeReport finish() throws IOException {
    while (carry == null) {
      advance(Long.MAX_VALUE);
    }

    return new RangeReport(
        range,
        carry.toBytes(),
        latestOwned,
        earliest,
        RangeReport.blockId(piece, blocksRead),
        latestSought);
  }

  @Override
  public void close() throws IOException {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }
}

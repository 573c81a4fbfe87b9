package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.BlockSequencer;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.KeySample;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.rows.VectorBuilder;
import dev.tenon.operators.series.PointColumn;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins the left rows of one {@link TimeRange}. A block in which some row may have a better match
 * in an earlier range is unsettled: it goes out as {@link Matches}, with the range's number as its
 * input.
 */
final class RangeSweep implements Closeable {
  private final OrderedAsOf join;
  private final int number;
  private final TimeRange range;
  private final @Nullable TimeRange next;
  private final Tallies tallies;
  private final Consumer<Block> results;
  private final Consumer<Block> unsettled;
  private final TimedBatch.Reader batches;
  private final RightFeed right;

  /** The numbers of the offsets, from the latest to the earliest. */
  private final int[] latestFirst;

  private final BlockSequencer order = new BlockSequencer();

  // The right rows of the left block at hand: those gathered, and the window's numbers of the rest.
  private List<VectorBuilder> gathered = List.of();
  private int[] found = {};
  private int foundCount;

  RangeSweep(
      OrderedAsOf join,
      int number,
      Tallies tallies,
      Consumer<Block> results,
      Consumer<Block> unsettled) {
    KeyNumbers numbers = new KeyNumbers();
    this.join = join;
    this.number = number;
    this.range = join.ranges().get(number);
    this.next = number + 1 < join.ranges().size() ? join.ranges().get(number + 1) : null;
    this.tallies = tallies;
    this.results = results;
    this.unsettled = unsettled;
    this.latestFirst =
        IntStream.range(0, join.offsets().size())
            .boxed()
            .sorted(Comparator.comparing(join.offsets()::get).reversed())
            .mapToInt(match -> match)
            .toArray();
    this.batches = new TimedBatch.Reader(join.left(), numbers);
    this.right = new RightFeed(join, number, numbers, tallies, this::gatherFound);
  }

  RangeReport run() throws IOException {
    int last = next == null ? join.leftScan().pieceCount() - 1 : next.leftPiece();
    for (int piece = range.leftPiece(); piece <= last; piece++) {
      sweep(
          piece,
          piece == range.leftPiece() ? range.start() : PointColumn.NONE,
          next != null && piece == last ? next.start() : Long.MAX_VALUE);
    }
    return right.finish();
  }

  /** Joins a piece from its first row at or after one time, up to its first at or after another. */
  private void sweep(int piece, long start, long end) throws IOException {
    try (Scan.Reader reader = join.leftScan().open(piece)) {
      boolean started = false;
      for (Block block; (block = reader.next()) != null; ) {
        BlockOutput.checkCancelled();
        TimedBatch batch = batches.read(block.columns());
        int from = started ? 0 : firstFrom(start, batch);
        int to = firstFrom(end, batch);
        started = from < batch.size();
        if (from < to) {
          match(block, batch, from, to);
        }
        if (to < batch.size()) {
          return;
        }
      }
      if (end == Long.MAX_VALUE) {
        reader.count(tallies);
      }
    }
  }

  private static int firstFrom(long time, TimedBatch batch) {
    int row = 0;
    while (row < batch.size() && batch.times()[row] < time) {
      row++;
    }
    return row;
  }

  private void match(Block block, TimedBatch batch, int from, int to) throws IOException {
    long[] leftTimes = Arrays.copyOfRange(batch.times(), from, to);
    long[][] sought = new long[latestFirst.length][];
    Arrays.setAll(sought, turn -> join.shifted(leftTimes, latestFirst[turn]));
    long[][] times = new long[sought.length][leftTimes.length];
    found = new int[sought.length * leftTimes.length];
    boolean settled = true;
    for (int i = 0; i < leftTimes.length; i++) {
      int key = batch.keys()[from + i];
      int row = RightWindow.NO_ROW;
      for (int turn = 0; turn < sought.length; turn++) {
        long time = sought[turn][i];
        if (time != PointColumn.NONE) {
          row =
              turn == 0
                  ? right.find(key, join.latestFor(time))
                  : right.window().findFrom(row, key, join.latestFor(time));
        }
        found[foundCount++] = row;
        times[turn][i] = right.window().time(row);
        settled &= !join.mayHaveEarlierMatch(range, time, times[turn][i]);
      }
    }
    if (right.window().bytes() > 2 * OrderedAsOf.HEAP_BUDGET) {
      throw OrderedAsOf.unfit("the keys do not fit in memory");
    }
    tallies.sample(KeySample.left(join.name()), () -> batch.describeFirst(join.left()));
    tallies.add(join.name(), Tally.What.NULL_LEFT, batch.nulls(from, to));
    Matches matches =
        new Matches(batch.rows().slice(from, to), byOffset(takeFound(found.length), times));
    ColumnBatch rows = settled ? matches.joined(join, leftTimes, tallies) : matches.packed();
    if (rows.rowCount() > 0) {
      (settled ? results : unsettled)
          .accept(order.next(Block.of(settled ? 0 : number, rows, block.start(), from)));
    }
  }

  /** Takes each left row's matches in turn, and gives each offset's in the order of the offsets. */
  private List<Matches.Found> byOffset(ColumnBatch rows, long[][] times) {
    Matches.Found[] each = new Matches.Found[times.length];
    int[] ofOffset = new int[times[0].length];
    for (int turn = 0; turn < times.length; turn++) {
      for (int row = 0; row < ofOffset.length; row++) {
        ofOffset[row] = row * times.length + turn;
      }
      each[latestFirst[turn]] =
          new Matches.Found(rows.gather(ofOffset, ofOffset.length), times[turn]);
    }
    return List.of(each);
  }

  private ColumnBatch takeFound(int count) {
    if (!gathered.isEmpty()) {
      gatherFound();
    }
    ColumnBatch rows =
        gathered.isEmpty()
            ? right.window().gather(found, foundCount)
            : new ColumnBatch(count, gathered.stream().map(VectorBuilder::vector).toList());
    gathered = List.of();
    foundCount = 0;
    return requireSmall(rows);
  }

  private void gatherFound() {
    if (foundCount > 0) {
      ColumnBatch rows = requireSmall(right.window().gather(found, foundCount));
      if (gathered.isEmpty()) {
        gathered =
            rows.vectors().stream()
                .map(vector -> new VectorBuilder(vector.storage(), found.length))
                .toList();
      }
      for (int column = 0; column < gathered.size(); column++) {
        gathered.get(column).add(rows.vector(column), foundCount);
      }
      foundCount = 0;
    }
  }

  /** A large right row is copied for each of its matches when the block is sent. */
  static ColumnBatch requireSmall(ColumnBatch rows) {
    if (rows.vectors().stream().mapToLong(vector -> vector.heapBytes(rows.rowCount())).sum()
        > OrderedAsOf.HEAP_BUDGET / 4) {
      throw OrderedAsOf.unfit("the right rows are too large");
    }
    return rows;
  }

  @Override
  public void close() throws IOException {
    right.close();
  }
}

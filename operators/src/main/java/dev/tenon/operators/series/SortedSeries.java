package dev.tenon.operators.series;

import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.spill.TaskMemory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The sorted rows of one key after another, numbered on from key to key. Batches are read as their
 * rows are asked for, and spill if a key has many.
 */
public final class SortedSeries implements TimedRows {
  private final KeyedBatches source;
  private final SortedRow.Reader reader;
  private final Series<KeyedBatch> batches;

  /** The number of the first row of each of the batches. */
  private final List<Long> starts = new ArrayList<>();

  private @Nullable Placed last;
  private @Nullable Placed recent;

  /** The current key's first row, until its last has been found. */
  private @Nullable SortedRow unfinished;

  private long first;
  private long end;

  private record Placed(KeyedBatch batch, long start, long end) {
    Placed(KeyedBatch batch, long start) {
      this(batch, start, start + batch.rowCount());
    }
  }

  SortedSeries(KeyedBatches source, SortedRow.Reader reader, TaskMemory memory) {
    this.source = source;
    this.reader = reader;
    this.batches =
        new SpillingSeries<>(
            memory, KeyedBatch::sizeInBytes, KeyedBatch::encode, KeyedBatch::decode);
  }

  /** Lets go of the current key, and gives the first row of the next, if there is one. */
  @Nullable SortedRow closeKey() {
    while (unfinished != null) {
      dropBefore(end);
      extend(unfinished);
    }
    first = end;
    dropBefore(end);
    return ahead() == null ? null : get(end);
  }

  /** Goes on to the key of the row that {@link #closeKey} gave. */
  void openKey(SortedRow row) {
    unfinished = row;
  }

  @Override
  public long first() {
    return first;
  }

  @Override
  public boolean has(long number) {
    while (number >= end && unfinished != null) {
      extend(unfinished);
    }
    return number < end;
  }

  @Override
  public SortedRow get(long number) {
    Placed placed = placed(number);
    return new SortedRow(reader, placed.batch, (int) (number - placed.start));
  }

  @Override
  public long firstFrom(Object point, long guess) {
    return pass(point, guess, 0);
  }

  @Override
  public long firstAfter(Object point, long guess) {
    return pass(point, guess, 1);
  }

  /** Passes the rows whose comparison with a point gives less than a bound. */
  private long pass(Object point, long from, int bound) {
    long number = from;
    long head = reader.keys().head(point);
    if (head == PointColumn.NONE) {
      while (has(number) && TimeAxis.compare(get(number).point(), point) < bound) {
        number++;
      }
      return number;
    }
    long most = head - 1 + bound;
    for (boolean passedAll = true; passedAll && has(number); ) {
      Placed placed = placed(number);
      long[] heads = TimeSortKey.points(placed.batch).heads();
      int row = (int) (number - placed.start);
      int stop = (int) (Math.min(end, placed.end) - placed.start);
      while (row < stop && heads[row] <= most) {
        row++;
      }
      passedAll = row == stop;
      number = placed.start + row;
    }
    return number;
  }

  private Placed placed(long number) {
    Placed placed = recent;
    if (placed == null || number < placed.start || number >= placed.end) {
      int found = Collections.binarySearch(starts, number);
      int index = found < 0 ? -found - 2 : found;
      placed = new Placed(batches.get(batches.first() + index), starts.get(index));
      recent = placed;
    }
    return placed;
  }

  /** Says that no row before this number will be asked for again. */
  public void dropBefore(long number) {
    while (starts.size() > 1 && starts.get(1) <= number) {
      starts.remove(0);
      batches.removeFirst();
    }
  }

  /** Moves the end past the rows of one batch that have the key of a row. */
  private void extend(SortedRow ofKey) {
    Placed next = ahead();
    if (next != null) {
      KeyVector key = ofKey.batch().key();
      KeyVector keys = next.batch.key();
      int row = (int) (end - next.start);
      while (row < next.batch.rowCount() && keys.compare(row, key, ofKey.index()) == 0) {
        row++;
      }
      end = next.start + row;
    }
    unfinished = next != null && end == next.end ? ofKey : null;
  }

  /** The batch that has the row at the end, if there is such a row. */
  private @Nullable Placed ahead() {
    if (last == null || end == last.end) {
      KeyedBatch batch;
      try {
        batch = source.next();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      if (batch == null) {
        return null;
      }
      batches.add(batch);
      starts.add(end);
      last = new Placed(batch, end);
    }
    return last;
  }
}

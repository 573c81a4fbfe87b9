package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.operators.rows.VectorBuilder;
import dev.tenon.operators.series.PointColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The recent right rows, and of the older ones the last two times of each key. Each key's rows form
 * a chain from its newest back. In ordered input a new row goes to the head of its chain and a
 * match is the head, and slight disorder costs a few steps along it.
 *
 * <p>Rows are appended a batch at a time, but join their chains only as left rows need them.
 */
final class RightWindow {
  static final int NO_ROW = -1;

  private static final int STEPS_PER_ROW = 32;

  private final KeyNumbers numbers;
  private final OrderedAsOf join;
  private final int shown;
  private final List<VectorBuilder> columns;
  private long[] times = {};
  private int[] keys = {};
  private int[] previous = {};
  private int size;
  private int linked;

  /** For each row of the last batch, the least time from it to the end. */
  private long[] earliestAhead = {};

  private int batchStart;
  private int[] newest = {};

  /** By key, the time before which rows have been dropped. */
  private long[] floors = {};

  private long stepsLeft = 1 << 22;

  RightWindow(OrderedAsOf join, KeyNumbers numbers) {
    this.numbers = numbers;
    this.join = join;
    this.shown = join.shown().length;
    this.columns =
        Arrays.stream(join.held())
            .mapToObj(
                column ->
                    new VectorBuilder(FieldStorage.of(join.right().schema().column(column)), 0))
            .toList();
  }

  /**
   * Takes the {@linkplain OrderedAsOf#held held} columns of some rows, with their times and keys.
   */
  void append(ColumnBatch rows, long[] newTimes, int[] newKeys) {
    linkUpTo(Long.MAX_VALUE);
    int count = rows.rowCount();
    if (size + count > times.length) {
      times = Arrays.copyOf(times, 2 * (size + count));
      keys = Arrays.copyOf(keys, times.length);
      previous = Arrays.copyOf(previous, times.length);
    }
    System.arraycopy(newTimes, 0, times, size, count);
    System.arraycopy(newKeys, 0, keys, size, count);
    for (int column = 0; column < columns.size(); column++) {
      columns.get(column).add(rows.vector(column), count);
    }
    earliestAhead = earliestAhead.length < count ? new long[count] : earliestAhead;
    long earliest = Long.MAX_VALUE;
    for (int i = count - 1; i >= 0; i--) {
      long time = newTimes[i];
      earliest = time == PointColumn.NONE ? earliest : Math.min(earliest, time);
      earliestAhead[i] = earliest;
    }
    batchStart = size;
    size += count;
    stepsLeft += (long) STEPS_PER_ROW * count;
    if (newest.length < numbers.count()) {
      int old = newest.length;
      newest = Arrays.copyOf(newest, 2 * numbers.count());
      floors = Arrays.copyOf(floors, newest.length);
      Arrays.fill(newest, old, newest.length, NO_ROW);
      Arrays.fill(floors, old, floors.length, PointColumn.NONE);
    }
  }

  private void linkUpTo(long time) {
    int row = linked;
    for (; row < size && earliestAhead[row - batchStart] <= time; row++) {
      link(row);
    }
    linked = row;
  }

  private void link(int row) {
    long time = times[row];
    if (time == PointColumn.NONE) {
      return;
    }
    int before = newest[keys[row]];
    if (before == NO_ROW || times[before] <= time) {
      newest[keys[row]] = row;
    } else {
      int after;
      do {
        after = before;
        before = step(before);
      } while (before != NO_ROW && times[before] > time);
      previous[after] = row;
    }
    previous[row] = before;
  }

  private int step(int row) {
    if (--stepsLeft < 0) {
      throw OrderedAsOf.unfit("rows are too far out of order");
    }
    return previous[row];
  }

  /** Of the rows appended so far, the last of a key at or before a time. */
  int find(int key, long time) {
    linkUpTo(time);
    return findFrom(key < newest.length ? newest[key] : NO_ROW, key, time);
  }

  /** Likewise, given what was just found for a later time. */
  int findFrom(int later, int key, long time) {
    if (key < floors.length && time < floors[key]) {
      throw OrderedAsOf.unfit("a left row is far behind the others");
    }
    stepsLeft += STEPS_PER_ROW;
    int row = later;
    while (row != NO_ROW && times[row] > time) {
      row = step(row);
    }
    return row;
  }

  long time(int row) {
    return row == NO_ROW ? PointColumn.NONE : times[row];
  }

  /**
   * The shown columns of some rows, by the numbers that {@link #find} gives until the next {@link
   * #compact}.
   */
  ColumnBatch gather(int[] rows, int count) {
    return gather(columns.subList(0, shown), rows, count);
  }

  /** Always a copy, since the window uses its arrays again. */
  private static ColumnBatch gather(List<VectorBuilder> columns, int[] rows, int count) {
    return new ColumnBatch(
        count, columns.stream().map(column -> column.vector().gather(rows, count)).toList());
  }

  int size() {
    return size;
  }

  /** How many rows there are from the first that is later than a time. */
  int countAfter(long time) {
    int first = 0;
    while (first < size && times[first] <= time) {
      first++;
    }
    return size - first;
  }

  long bytes() {
    return columns.stream().mapToLong(VectorBuilder::bytes).sum()
        + 16L * size
        + 12L * newest.length
        + numbers.bytes();
  }

  /** Drops the rows that no left row in order can match, but none of the last {@code recent}. */
  void compact(int recent) {
    linkUpTo(Long.MAX_VALUE);
    int old = Math.max(0, size - recent);
    int[] kept = new int[size];
    int count = 0;
    for (int key = 0; key < newest.length; key++) {
      int last = newest[key];
      while (last >= old) {
        last = previous[last];
      }
      if (last == NO_ROW) {
        continue;
      }
      int earlier = previous[last];
      while (earlier != NO_ROW && (earlier >= old || times[earlier] == times[last])) {
        earlier = previous[earlier];
      }
      if (earlier != NO_ROW) {
        floors[key] = Math.max(floors[key], times[earlier]);
        kept[count++] = earlier;
      }
      kept[count++] = last;
    }
    for (int row = old; row < size; row++) {
      kept[count++] = row;
    }
    keepOnly(kept, count);
  }

  private void keepOnly(int[] kept, int count) {
    ColumnBatch rows = gather(columns, kept, count);
    long[] keptTimes = new long[count];
    int[] keptKeys = new int[count];
    for (int i = 0; i < count; i++) {
      keptTimes[i] = times[kept[i]];
      keptKeys[i] = keys[kept[i]];
    }
    columns.forEach(VectorBuilder::clear);
    size = 0;
    linked = 0;
    Arrays.fill(newest, NO_ROW);
    append(rows, keptTimes, keptKeys);
  }

  /**
   * The rows that a later range needs, the last two times of each key, and a column of their times.
   */
  ColumnBatch carry() {
    RightWindow copy = new RightWindow(join, numbers);
    copy.append(new ColumnBatch(size, vectors()), times, keys);
    copy.compact(0);
    List<ColumnVector> vectors = new ArrayList<>(copy.vectors());
    vectors.add(ColumnVector.ofNumbers(copy.times));
    return new ColumnBatch(copy.size, vectors);
  }

  private List<ColumnVector> vectors() {
    return columns.stream().map(VectorBuilder::vector).toList();
  }

  /** Appends what {@link #carry} gave, and numbers its keys anew. */
  void appendCarried(ColumnBatch carried, KeyColumn rightKeys) {
    int[] by = IntStream.range(shown, columns.size()).toArray();
    append(carried, carried.vector(columns.size()).slots(), rightKeys.read(carried.select(by)));
  }
}

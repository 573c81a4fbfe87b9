package dev.tenon.operators.series;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.presorted.Presorted;
import dev.tenon.operators.batch.presorted.SortedInput;
import dev.tenon.operators.batch.sort.Sorting;
import dev.tenon.schemas.spec.JoinColumns;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.values.Comparison;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * How a batch join in time brings both sides into order of key and time, for a {@link SeriesSweep}.
 */
public final class TimeSort implements Serializable {
  /** For a plan: how {@link #presorted} works. */
  public static final String PRESORTED =
      "both sides look to be in order of key and time, so each task sweeps one range of keys as it reads";

  private static final long serialVersionUID = 1L;

  final TimeSortKey left;
  final TimeSortKey right;

  /**
   * Counts under a name.
   *
   * @param rightColumns those that the sweep reads
   */
  public TimeSort(String name, TimeJoin join, IntStream rightColumns, JoinKind how) {
    Comparison.Domain domain = join.axis().domain();
    int[] all = IntStream.range(0, join.left().schema().width()).toArray();
    IntStream ofPoints =
        TimeSortKey.readsColumns(domain) ? join.right().time().columns() : IntStream.empty();
    left = new TimeSortKey(name, TimeJoin.Side.LEFT, join.left(), domain, all, true);
    right =
        new TimeSortKey(
            name,
            TimeJoin.Side.RIGHT,
            join.right(),
            domain,
            IntStream.concat(rightColumns, ofPoints).distinct().toArray(),
            how.keepsUnmatchedRight());
  }

  /** Where some of the right's columns that the sweep reads are in a right row's batch. */
  public int[] placesOfRight(IntStream columns) {
    int[] places = new int[right.input().schema().width()];
    for (int place = 0; place < right.columns().length; place++) {
      places[right.columns()[place]] = place;
    }
    return columns.map(column -> places[column]).toArray();
  }

  /** Brings each key's rows of both sides to one task, to be sorted there. */
  public DataStream<Block> shuffled(Sorting sorting, BatchTable leftRows, BatchTable rightRows) {
    return sorting.byHash(List.of(leftRows, rightRows), List.of(left, right));
  }

  /**
   * Sweeps the left and the right as they are read, if both look to be in order of key and time.
   */
  public Optional<DataStream<Block>> presorted(
      StreamExecutionEnvironment env, Sorting sorting, List<Scan> sides) {
    return Presorted.walk(
        env,
        sorting,
        List.of(new SortedInput(0, sides.get(0), left), new SortedInput(1, sides.get(1), right)));
  }

  /** For a plan: how {@link #shuffled} works. */
  public static String describe(JoinColumns columns) {
    return "sorts both sides %s, spilling to disk, and sweeps them once"
        .formatted(columns.leftBy().isEmpty() ? "by time in one task" : "by key and time");
  }
}

package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.operators.series.PointColumn;
import dev.tenon.operators.series.TimeJoin;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.spec.AsOf;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/**
 * A backward as-of join of two scans, planned on the guess that they are in order of time. Each
 * task reads one range of time from both, and holds the recent right rows and the last of each key.
 * The result is in the left's order as it is made.
 *
 * <p>A left row near the start of a range may match a right row of an earlier one. Its block waits
 * in a second step, to which every range sends its last rows of each key. Every assumption is
 * checked, while reading or in that step, and one that fails throws a {@link WrongGuess}.
 *
 * @param reach the tolerance as an unsigned number of nanoseconds or of the column's units
 * @param offsets the horizons in those units, or one zero. A left row has a match for each
 */
public record OrderedAsOf(
    String name,
    JoinLayout layout,
    AsOf spec,
    long reach,
    List<Long> offsets,
    Scan leftScan,
    TimeJoin.Input left,
    Scan rightScan,
    TimeJoin.Input right,
    List<TimeRange> ranges)
    implements Serializable {
  /** The tolerance that any distance is within. */
  public static final long ANY_DISTANCE = -1;

  /** What one task may hold. Arrays that grow take about three times as much for a moment. */
  static final long HEAP_BUDGET = HeapBudget.partPerTask(10);

  private static final OutputTag<Block> UNSETTLED = new OutputTag<>("unsettled", Block.TYPE);

  /** Whether a join wants no more than the last right row at each time that a left row looks at. */
  public static boolean serves(AsOf spec) {
    return spec.direction() == AsOf.Direction.BACKWARD
        && spec.until() == null
        && spec.knownAt() == null
        && !spec.isEarly();
  }

  /** The join, unless samples of the inputs show that it would not work. */
  public static Optional<BatchTable> plan(
      StreamExecutionEnvironment env,
      String name,
      JoinLayout layout,
      AsOf spec,
      long reach,
      List<Long> offsets,
      List<Scan> scans,
      TimeJoin sides) {
    if (scans.stream().anyMatch(scan -> scan.pieceCount() == 0)) {
      return Optional.empty();
    }
    List<TimeRange> ranges;
    try {
      ranges =
          TimeRange.cut(
              TimeRange.samples(scans.get(0), sides.left()),
              TimeRange.samples(scans.get(1), sides.right()),
              Collections.min(offsets),
              Math.max(1, env.getParallelism()));
    } catch (WrongGuess unfit) {
      return Optional.empty();
    }
    return ranges.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new OrderedAsOf(
                    name,
                    layout,
                    spec,
                    reach,
                    offsets,
                    scans.get(0),
                    sides.left(),
                    scans.get(1),
                    sides.right(),
                    ranges)
                .build(env));
  }

  BatchTable build(StreamExecutionEnvironment env) {
    int tasks = ranges.size();
    SingleOutputStreamOperator<Block> swept =
        Scan.ranges(env, name, tasks)
            .transform(name + ": as-of join in order", Block.TYPE, new Sweeping(this))
            .setParallelism(tasks);
    List<DataStream<Block>> branches = new ArrayList<>(List.of(swept));
    if (tasks > 1) {
      branches.add(
          swept
              .getSideOutput(RangeReport.TAG)
              .broadcast()
              .connect(swept.getSideOutput(UNSETTLED))
              .transform(name + ": carry", Block.TYPE, new CarryOperator(this))
              .setParallelism(tasks));
    }
    return new BatchTable(name, layout.schema(), branches, true, leftScan.input().size());
  }

  /** The right's columns that a match brings to the result. */
  int[] shown() {
    int leftWidth = left.schema().width();
    return layout.origins().stream()
        .skip(leftWidth)
        .limit((layout.origins().size() - leftWidth) / offsets.size())
        .mapToInt(JoinLayout.Origin::right)
        .toArray();
  }

  /** The columns of a {@link RightWindow}: those that are shown, and then the key's. */
  int[] held() {
    return IntStream.concat(Arrays.stream(shown()), Arrays.stream(right.key().positions()))
        .toArray();
  }

  boolean keepsUnmatched() {
    return spec.how().keepsUnmatchedLeft();
  }

  /** The times at which some left rows look for one of their matches. */
  long[] shifted(long[] leftTimes, int match) {
    long offset = offsets.get(match);
    if (offset == 0) {
      return leftTimes;
    }
    long[] times = new long[leftTimes.length];
    for (int row = 0; row < times.length; row++) {
      long time = leftTimes[row];
      if (time != PointColumn.NONE
          && (offset > 0
              ? time >= Long.MAX_VALUE - offset
              : time <= PointColumn.NONE + 1 - offset)) {
        throw unfit("a horizon is past the end of its range");
      }
      times[row] = time == PointColumn.NONE ? time : time + offset;
    }
    return times;
  }

  /** The latest time that a left row's match may have. */
  long latestFor(long leftTime) {
    return spec.exactMatches() ? leftTime : leftTime - 1;
  }

  boolean reaches(long leftTime, long rightTime) {
    return Long.compareUnsigned(leftTime - rightTime, reach) <= 0;
  }

  /** Whether a right row before a range's own could be a better match than the one found there. */
  boolean mayHaveEarlierMatch(TimeRange range, long leftTime, long matchTime) {
    return matchTime < range.horizon()
        && leftTime != PointColumn.NONE
        && (leftTime <= range.horizon() || reaches(leftTime, range.horizon()));
  }

  static long[] points(PointColumn times, ColumnBatch rows) {
    long[] points = times.read(rows);
    if (points == null) {
      throw unfit("a time is centuries away, or a number at the end of its range");
    }
    return points;
  }

  static WrongGuess unfit(String evidence) {
    return new WrongGuess(WrongGuess.Guess.ORDER, evidence);
  }

  private static final class Sweeping extends AbstractStreamOperator<Block>
      implements OneInputStreamOperator<Long, Block> {
    private static final long serialVersionUID = 1L;

    private final OrderedAsOf join;

    private transient Tallies tallies;

    Sweeping(OrderedAsOf join) {
      this.join = join;
    }

    @Override
    public void open() {
      tallies = new Tallies(getRuntimeContext());
    }

    @Override
    public void processElement(StreamRecord<Long> range) throws IOException {
      try (RangeSweep sweep =
          new RangeSweep(
              join,
              range.getValue().intValue(),
              tallies,
              block -> output.collect(new StreamRecord<>(block)),
              block -> output.collect(UNSETTLED, new StreamRecord<>(block)))) {
        output.collect(RangeReport.TAG, new StreamRecord<>(sweep.run()));
      }
    }
  }
}

package dev.tenon.jobs.kafka.source;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * Where the subtasks of all sources tell each other how far their time has come. The JobManager
 * keeps it, outside checkpoints. Only JDK types travel, since Flink's RPC knows no others.
 */
final class TimeBoard {
  /**
   * The times of some partitions, in milliseconds.
   *
   * @param low the least watermark of those that are not idle, or {@link #NONE}
   * @param behind the least watermark of those that have records still to be read, or {@link #NONE}
   * @param newest the newest event time that any has seen
   */
  record Times(long low, long behind, long newest) {
    static final long NONE = Long.MAX_VALUE;
    static final Times OF_NO_PARTITION = new Times(NONE, NONE, Long.MIN_VALUE);
    static final Times UNKNOWN = new Times(Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE);

    Times and(Times other) {
      return new Times(
          Math.min(low, other.low), Math.min(behind, other.behind), Math.max(newest, other.newest));
    }

    boolean allIdle() {
      return low == NONE;
    }

    /** The same moments on the clocks of another zone. */
    Times moved(ZoneId from, ZoneId to) {
      return from.equals(to)
          ? this
          : new Times(moved(low, from, to), moved(behind, from, to), moved(newest, from, to));
    }

    private static long moved(long time, ZoneId from, ZoneId to) {
      if (time == NONE || time == Long.MIN_VALUE) {
        return time;
      }
      ZonedDateTime moment = TimestampData.fromEpochMillis(time).toLocalDateTime().atZone(from);
      return TimestampData.fromLocalDateTime(moment.withZoneSameInstant(to).toLocalDateTime())
          .getMillisecond();
    }

    private long[] toArray() {
      return new long[] {low, behind, newest};
    }

    private static Times of(long @Nullable [] array) {
      return array == null ? UNKNOWN : new Times(array[0], array[1], array[2]);
    }
  }

  private final GlobalAggregateManager jobManager;
  private final String table;
  private final int subtask;
  private final int parallelism;
  private boolean first = true;

  TimeBoard(GlobalAggregateManager jobManager, String table, int subtask, int parallelism) {
    this.jobManager = jobManager;
    this.table = table;
    this.subtask = subtask;
    this.parallelism = parallelism;
  }

  /** Posts this subtask's times, and returns those of each set of tables on this table's clock. */
  List<Times> exchange(Times own, List<Map<String, ZoneId>> circles) throws IOException {
    Map<String, long[]> tables =
        jobManager.updateGlobalAggregate(
            "tenon.times", own.toArray(), new Post(table, subtask, parallelism, first));
    first = false;
    return circles.stream()
        .map(
            circle ->
                circle.entrySet().stream()
                    .map(
                        member ->
                            Times.of(tables.get(member.getKey()))
                                .moved(member.getValue(), requireNonNull(circle.get(table))))
                    .reduce(Times.OF_NO_PARTITION, Times::and))
        .toList();
  }

  /** A subtask's first post wipes the board, since the rest may be from before a failure. */
  private record Post(String table, int subtask, int parallelism, boolean first)
      implements AggregateFunction<long[], Map<String, long[][]>, Map<String, long[]>> {
    @Override
    public Map<String, long[][]> createAccumulator() {
      return new HashMap<>();
    }

    @Override
    public Map<String, long[][]> add(long[] times, Map<String, long[][]> board) {
      if (first) {
        board.clear();
      }
      board
              .compute(
                  table,
                  (name, row) ->
                      row != null && row.length == parallelism ? row : new long[parallelism][])[
              subtask] =
          times;
      return board;
    }

    @Override
    public Map<String, long[]> getResult(Map<String, long[][]> board) {
      Map<String, long[]> tables = new HashMap<>();
      board.forEach(
          (name, row) ->
              tables.put(
                  name,
                  Arrays.stream(row)
                      .map(Times::of)
                      .reduce(Times.OF_NO_PARTITION, Times::and)
                      .toArray()));
      return tables;
    }

    @Override
    public Map<String, long[][]> merge(Map<String, long[][]> a, Map<String, long[][]> b) {
      throw new UnsupportedOperationException("a job has one board");
    }
  }
}

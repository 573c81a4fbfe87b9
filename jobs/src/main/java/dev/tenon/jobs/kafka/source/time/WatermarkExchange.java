package dev.tenon.jobs.kafka.source.time;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.SharedResources;
import dev.tenon.operators.flink.JobAggregates;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where the subtasks of a job's sources tell each other how far their time has come, outside
 * checkpoints. Each process has one board. Only while a subtask that matters to it runs elsewhere
 * does it trade posts with the others, in one call to the JobManager for all its subtasks.
 */
public final class WatermarkExchange {
  /** The longest that a post waits to be traded, and again to be fetched. */
  static final long RESTING_MILLIS = 200;

  private static final Logger LOG = LoggerFactory.getLogger(WatermarkExchange.class);
  private static final SharedResources<WatermarkExchange> SHARED =
      new SharedResources<>(board -> board.trader.interrupt());

  private final Thread trader = new Thread(this::keepTrading, "tenon-time-board");
  private final List<Seat> seats = new ArrayList<>();

  /** By table and subtask; null where a subtask is not known. */
  private final Map<String, long[][]> local = new HashMap<>();

  private Map<String, long[][]> remote = Map.of();
  private long arrivals;
  private long arrivalsTraded;
  private boolean changed;

  public static SharedResources.Lease<WatermarkExchange> lease(JobID job) {
    return SHARED.lease(
        job,
        () -> {
          WatermarkExchange board = new WatermarkExchange();
          board.trader.setDaemon(true);
          board.trader.start();
          return board;
        });
  }

  /** An arrival wipes what other processes have posted, since it may be from before a failure. */
  public synchronized Seat join(
      JobAggregates jobManager,
      String table,
      int subtask,
      int parallelism,
      List<Map<String, ZoneId>> watermarkGroups) {
    Seat seat =
        new Seat(jobManager, table, row(local, table, parallelism), subtask, watermarkGroups);
    seats.add(seat);
    seat.post(PartitionTimes.UNKNOWN);
    remote = Map.of();
    arrivals++;
    notifyAll();
    return seat;
  }

  private static long[][] row(Map<String, long[][]> board, String table, int parallelism) {
    return board.compute(
        table,
        (name, row) -> row != null && row.length == parallelism ? row : new long[parallelism][]);
  }

  private void keepTrading() {
    try {
      while (true) {
        synchronized (this) {
          while (seats.stream().allMatch(Seat::hearsAllLocally)) {
            wait();
          }
        }
        Thread.sleep(trade() ? SourceClock.BEAT_MILLIS : RESTING_MILLIS);
      }
    } catch (InterruptedException closed) {
      // The job has left this process.
    }
  }

  /** Sends this process's posts and fetches all others; true if any had changed. */
  boolean trade() {
    Map<String, long[][]> posts = new HashMap<>();
    JobAggregates jobManager;
    long arrivalsSent;
    synchronized (this) {
      if (seats.isEmpty()) {
        return false;
      }
      local.forEach((table, row) -> posts.put(table, row.clone()));
      jobManager = seats.get(seats.size() - 1).jobManager;
      arrivalsSent = arrivals;
    }
    Map<String, long[][]> all;
    try {
      all = jobManager.update("tenon.times", posts, new Merge(arrivalsSent != arrivalsTraded));
      arrivalsTraded = arrivalsSent;
    } catch (IOException | RuntimeException e) {
      LOG.info("Idle partitions wait for the JobManager", e);
      all = Map.of();
    }
    synchronized (this) {
      Map<String, long[][]> before = remote;
      remote = arrivals == arrivalsSent ? all : Map.of();
      boolean news =
          changed
              || remote.entrySet().stream()
                  .anyMatch(row -> !Arrays.deepEquals(row.getValue(), before.get(row.getKey())));
      changed = false;
      return news;
    }
  }

  private PartitionTimes times(String table) {
    long[][] here = local.get(table);
    long[][] there = remote.get(table);
    long[][] row = here == null ? there : here;
    if (row == null) {
      return PartitionTimes.UNKNOWN;
    }
    boolean traded = there != null && there.length == row.length;
    PartitionTimes all = PartitionTimes.OF_NO_PARTITION;
    for (int subtask = 0; subtask < row.length; subtask++) {
      long[] post = row[subtask] == null && traded ? requireNonNull(there)[subtask] : row[subtask];
      all = all.and(PartitionTimes.of(post));
    }
    return all;
  }

  /** One subtask's place at the board. */
  public final class Seat implements AutoCloseable {
    private final JobAggregates jobManager;
    private final String table;
    private final long[][] row;
    private final int subtask;
    private final List<Map<String, ZoneId>> watermarkGroups;

    private boolean closed;

    private Seat(
        JobAggregates jobManager,
        String table,
        long[][] row,
        int subtask,
        List<Map<String, ZoneId>> watermarkGroups) {
      this.jobManager = jobManager;
      this.table = table;
      this.row = row;
      this.subtask = subtask;
      this.watermarkGroups = watermarkGroups;
    }

    void post(PartitionTimes own) {
      synchronized (WatermarkExchange.this) {
        if (!closed) {
          long[] post = own.toArray();
          changed |= !Arrays.equals(row[subtask], post);
          row[subtask] = post;
        }
      }
    }

    /** The times of each watermark group, on this table's clock. */
    List<PartitionTimes> read() {
      List<PartitionTimes> groups = new ArrayList<>();
      synchronized (WatermarkExchange.this) {
        for (Map<String, ZoneId> group : watermarkGroups) {
          ZoneId own = requireNonNull(group.get(table));
          PartitionTimes all = PartitionTimes.OF_NO_PARTITION;
          for (Map.Entry<String, ZoneId> member : group.entrySet()) {
            all = all.and(times(member.getKey()).moved(member.getValue(), own));
          }
          groups.add(all);
        }
      }
      return groups;
    }

    private boolean hearsAllLocally() {
      return watermarkGroups.stream()
          .flatMap(group -> group.keySet().stream())
          .map(local::get)
          .allMatch(posts -> posts != null && !Arrays.asList(posts).contains(null));
    }

    @Override
    public void close() {
      synchronized (WatermarkExchange.this) {
        closed = true;
        seats.remove(this);
        row[subtask] = null;
      }
    }
  }

  /** Runs on the JobManager. */
  private record Merge(boolean wipe)
      implements AggregateFunction<
          Map<String, long[][]>, Map<String, long[][]>, Map<String, long[][]>> {
    @Override
    public Map<String, long[][]> createAccumulator() {
      return new HashMap<>();
    }

    @Override
    public Map<String, long[][]> add(Map<String, long[][]> posts, Map<String, long[][]> board) {
      if (wipe) {
        board.clear();
      }
      posts.forEach(
          (table, posted) -> {
            long[][] row = row(board, table, posted.length);
            Arrays.setAll(row, subtask -> posted[subtask] == null ? row[subtask] : posted[subtask]);
          });
      return board;
    }

    @Override
    public Map<String, long[][]> getResult(Map<String, long[][]> board) {
      Map<String, long[][]> copy = new HashMap<>();
      board.forEach((table, row) -> copy.put(table, row.clone()));
      return copy;
    }

    @Override
    public Map<String, long[][]> merge(Map<String, long[][]> a, Map<String, long[][]> b) {
      throw new UnsupportedOperationException("a job has one board");
    }
  }
}

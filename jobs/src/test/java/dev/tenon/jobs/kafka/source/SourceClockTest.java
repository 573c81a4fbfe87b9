package dev.tenon.jobs.kafka.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Two one-partition tables of one as-of join, each with 2s of lateness and idle after 5s. */
class SourceClockTest {
  private final JobManager jobManager = new JobManager();
  private final Table trades = new Table("trades");
  private final Table quotes = new Table("quotes");
  private long now;

  @Test
  void aRowExactlyTheLatenessBehindIsNotLate() throws IOException {
    trades.read(1, 10_000);
    pass(100);
    assertThat(trades.clock.watermark()).isEqualTo(7_999);
    assertThat(quotes.clock.watermark()).isEqualTo(Long.MIN_VALUE);
  }

  @Test
  void anIdlePartitionFollowsTheOthersAndAllEndOnTheNewestTime() throws IOException {
    quotes.read(1, 1_000);
    pass(4_000);
    trades.read(1, 10_000);
    pass(2_000);
    assertThat(quotes.clock.watermark()).isEqualTo(7_999);
    assertThat(quotes.clock.isAsleep()).isFalse();

    pass(4_000);
    assertThat(List.of(trades, quotes))
        .allMatch(table -> table.clock.watermark() == 10_000 && table.clock.isAsleep());
  }

  @Test
  void unreadRecordsAreNotSilence() throws IOException {
    trades.read(1, 10_000);
    quotes.read(1, 3_000);
    quotes.end++;
    pass(60_000);
    assertThat(quotes.clock.watermark()).isEqualTo(999);
    assertThat(trades.clock.isAsleep()).isFalse();
  }

  @Test
  void aBurstAfterASleepIsNotLateInTheTableThatIsReadSecond() throws IOException {
    trades.read(1, 10_000);
    pass(6_000);
    quotes.end += 100;
    trades.read(100, 900_000);
    pass(2_000);
    assertThat(trades.clock.watermark()).isEqualTo(897_999);
    assertThat(quotes.clock.watermark()).isEqualTo(10_000);
    assertThat(quotes.clock.isAsleep()).isFalse();
  }

  @Test
  void aPartitionFarAheadWaitsForABacklogButNotForATrickle() throws IOException {
    trades.read(1, 10_000);
    trades.end += 5;
    quotes.read(SourceClock.ROWS_AHEAD + 1, 50_000);
    pass(20_000);
    assertThat(quotes.paused).isTrue();
    assertThat(trades.paused).isFalse();

    trades.offset = trades.end;
    for (int second = 0; second < 10; second++) {
      trades.read(1, 10_000);
      pass(1_000);
    }
    assertThat(quotes.paused).isFalse();
  }

  private void pass(long millis) throws IOException {
    for (long end = now + millis; now < end; now += SourceClock.BEAT_MILLIS) {
      for (Table table : List.of(trades, quotes)) {
        table.clock.advance(List.of(table), asked -> Map.of(table.partition(), table.end), now);
      }
    }
  }

  private final class Table implements SourceClock.Partition {
    final String name;
    final SourceClock clock;
    long offset;
    long end;
    long newest = Long.MIN_VALUE;
    boolean paused;

    Table(String name) {
      this.name = name;
      Timing timing =
          new Timing(
              Duration.ofSeconds(2),
              Duration.ofSeconds(5),
              List.of(Map.of("trades", ZoneOffset.UTC, "quotes", ZoneOffset.UTC)));
      this.clock = new SourceClock(timing, new TimeBoard(jobManager, name, 0, 1));
    }

    void read(long count, long time) {
      offset += count;
      end += count;
      newest = time;
    }

    @Override
    public TopicPartition partition() {
      return new TopicPartition(name, 0);
    }

    @Override
    public long offset() {
      return offset;
    }

    @Override
    public long records() {
      return offset;
    }

    @Override
    public long newest() {
      return newest;
    }

    @Override
    public boolean hasBacklog() {
      return offset < end;
    }

    @Override
    public void setPaused(boolean now) {
      paused = now;
    }
  }

  private static final class JobManager implements GlobalAggregateManager {
    private final Map<String, Object> boards = new HashMap<>();

    @Override
    @SuppressWarnings("unchecked")
    public <I, A, O> O updateGlobalAggregate(
        String name, Object value, AggregateFunction<I, A, O> function) {
      A board = (A) boards.computeIfAbsent(name, absent -> function.createAccumulator());
      return function.getResult(function.add((I) value, board));
    }
  }
}

package dev.tenon.jobs.kafka.source.time;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.kafka.FakeJobManager;
import dev.tenon.jobs.pipeline.IdleTimeouts;
import dev.tenon.jobs.status.PartitionState;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Two one-partition tables of one as-of join, in two processes, each with 2s of lateness. */
class SourceClockTest {
  private final FakeJobManager jobManager = new FakeJobManager();
  private long now = 1_000_000;
  private boolean brokerIsUp = true;
  private final Table trades = new Table("trades", IdleTimeouts.DEFAULT);
  private Table quotes = new Table("quotes", IdleTimeouts.DEFAULT);

  @Test
  void aRowExactlyTheLatenessBehindIsNotLate() {
    trades.read(1, 10_000);
    pass(100);
    assertThat(trades.clock.watermark()).isEqualTo(7_999);
    assertThat(quotes.clock.watermark()).isEqualTo(Long.MIN_VALUE);
  }

  @Test
  void anIdlePartitionFollowsTheOthersAndAllEndOnTheNewestTime() {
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
  void unreadRecordsAreNotSilence() {
    trades.read(1, 10_000);
    quotes.read(1, 3_000);
    quotes.end++;
    pass(60_000);
    assertThat(quotes.clock.watermark()).isEqualTo(999);
    assertThat(trades.clock.isAsleep()).isFalse();
  }

  @Test
  void aBurstAfterASleepIsNotLateInTheTableThatIsReadSecond() {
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
  void aPartitionFarAheadWaitsForABacklogButNotForATrickle() {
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

  @Test
  void aBusyPartitionThatStopsIsWaitedForUntilStallAfterAlsoIfTheOthersStop() {
    flow(10, trades, quotes);
    long stopped = quotes.newest;
    flow(10, trades);
    pass(280_000);

    assertThat(quotes.clock.flow(0)).isEqualTo(PartitionState.STALLED);
    assertThat(trades.clock.flow(0)).isEqualTo(PartitionState.IDLE);
    assertThat(quotes.clock.watermark()).isEqualTo(stopped - 2_001);

    pass(15_000);
    assertThat(quotes.clock.watermark()).isEqualTo(trades.newest);
    assertThat(quotes.clock.strictWatermark()).isEqualTo(stopped - 2_001);
    assertThat(quotes.activity.isBusy()).isFalse();
  }

  @Test
  void aFeedThatStallsAgainRightAfterItsReturnIsWaitedForAgain() {
    flow(10, trades, quotes);
    flow(20, trades);
    flow(1, trades, quotes);
    flow(20, trades);

    assertThat(quotes.clock.flow(0)).isEqualTo(PartitionState.STALLED);
  }

  @Test
  void aBurstIsNotBusy() {
    flow(4, trades, quotes);
    flow(7, trades);

    assertThat(quotes.clock.flow(0)).isEqualTo(PartitionState.IDLE);
  }

  @Test
  void aBusyPartitionIsWaitedForByOneThatIsSparseOrLags() {
    flow(10, quotes);
    long stopped = quotes.newest;
    for (long time = stopped - 30_000; time < stopped + 30_000; time += 4_000) {
      trades.read(1, time);
      pass(4_000);
    }

    assertThat(quotes.clock.flow(0)).isEqualTo(PartitionState.STALLED);
    assertThat(quotes.clock.watermark()).isEqualTo(stopped - 2_001);
  }

  @Test
  void feedsThatEndTogetherAreIdleEvenIfTheLastRowsOfOneComeLate() {
    flow(10, trades, quotes);
    pass(3_000);
    quotes.read(100, trades.newest);
    pass(8_000);

    assertThat(List.of(trades, quotes)).allMatch(table -> table.clock.isAsleep());
  }

  @Test
  void feedsThatPausedTogetherMayComeBackOneAfterTheOther() {
    flow(10, trades, quotes);
    long paused = quotes.newest;
    pass(20_000);
    assertThat(quotes.clock.isAsleep()).isTrue();

    flow(20, trades);

    assertThat(quotes.clock.flow(0)).isEqualTo(PartitionState.STALLED);
    assertThat(quotes.clock.watermark()).isEqualTo(paused);
  }

  @Test
  void anIdleAfterThatTheUserWroteHoldsForBusyPartitionsToo() {
    quotes = new Table("quotes", IdleTimeouts.ofIdleAfter("5s"));
    flow(10, trades, quotes);
    flow(7, trades);

    assertThat(quotes.clock.flow(0)).isEqualTo(PartitionState.IDLE);
  }

  @Test
  void silenceCountsFromTheEndOfAnOutage() {
    quotes.read(1, 1_000);
    flow(7, trades);
    assertThat(quotes.clock.flow(0)).isEqualTo(PartitionState.IDLE);
    brokerIsUp = false;
    pass(60_000);
    long before = quotes.clock.watermark();

    brokerIsUp = true;
    flow(4, trades);
    assertThat(quotes.clock.watermark()).isEqualTo(before);

    flow(3, trades);
    assertThat(quotes.clock.watermark()).isGreaterThan(before + 60_000);
  }

  @Test
  void aPauseOfTheProcessIsNotSilence() {
    flow(2, trades, quotes);
    now += 60_000;
    pass(4_000);

    assertThat(List.of(trades, quotes))
        .allMatch(table -> table.clock.flow(0) == PartitionState.ACTIVE);
  }

  /** Gives these tables a record of the present time, four times a second. */
  private void flow(int seconds, Table... tables) {
    for (int i = 0; i < 4 * seconds; i++) {
      List.of(tables).forEach(table -> table.read(1, now));
      pass(250);
    }
  }

  private void pass(long millis) {
    for (long end = now + millis; now < end; now += SourceClock.BEAT_MILLIS) {
      for (Table table : List.of(trades, quotes)) {
        if (now % EndOffsets.HEARTBEAT_MILLIS == 0) {
          table.ends.heartbeat();
        }
        table.clock.advance(List.of(table), now);
        table.board.trade();
      }
    }
  }

  private final class Table implements SourceClock.Partition {
    final String name;
    final WatermarkExchange board = new WatermarkExchange();
    final EndOffsets ends = new EndOffsets(asked -> partition -> end(), () -> now);
    final SourceClock clock;
    PartitionActivity activity = PartitionActivity.NONE;
    long offset;
    long end;
    long newest = Long.MIN_VALUE;
    boolean paused;

    Table(String name, IdleTimeouts silence) {
      this.name = name;
      List<Map<String, ZoneId>> groups =
          List.of(Map.of("trades", ZoneOffset.UTC, "quotes", ZoneOffset.UTC));
      this.clock =
          new SourceClock(
              new WatermarkSettings(Duration.ofSeconds(2), silence, groups),
              board.join(jobManager, name, 0, 1, groups),
              ends);
    }

    private CompletableFuture<Long> end() {
      return brokerIsUp
          ? CompletableFuture.completedFuture(end)
          : CompletableFuture.failedFuture(new IOException("down"));
    }

    @Override
    public PartitionActivity activity() {
      return activity;
    }

    @Override
    public void forgetActivity() {
      activity = activity.notBusy();
    }

    void read(long count, long time) {
      offset += count;
      end += count;
      newest = time;
      activity = activity.with(now);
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
}

package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICED_OUT;
import static dev.tenon.jobs.live.Desk.TRADES_AND_QUOTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.SharedBroker;
import dev.tenon.jobs.batch.BatchRun;
import dev.tenon.jobs.run.RunOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pauses under the default rules of silence. The feeds keep real time, since that is the point. */
class SilenceTest {
  private static final String AS_OF = "tables:\n" + TRADES_AND_QUOTES + "outputs:\n" + PRICED_OUT;
  private static final Duration TICK = Duration.ofMillis(200);

  private final Desk desk;
  private final List<ProducerRecord<byte[], byte[]>> trades = new ArrayList<>();
  private final List<ProducerRecord<byte[], byte[]>> quotes = new ArrayList<>();
  private int ticks;

  SilenceTest(@TempDir Path folder) {
    desk = new Desk(folder);
  }

  @AfterEach
  void close() throws IOException {
    desk.close();
  }

  @Test
  void aStalledProducerDelaysResultsAndChangesNone() throws Exception {
    LiveJob job = start();
    tickFor(7, () -> flush(trades), () -> flush(quotes));

    desk.await(
        () -> {
          tickFor(1, () -> flush(trades));
          assertThat(StatusLine.stalled(job.client().getAccumulators().get()))
              .isEqualTo("stalled: quotes partition 0; ");
        });
    tickFor(1, () -> flush(trades));
    flush(quotes);

    assertTheBatchAnswer();
  }

  @Test
  void aBrokerThatIsStoppedAndStartedChangesNoResult() throws Exception {
    start();
    tickFor(1, () -> flush(trades), () -> flush(quotes));

    SharedBroker.restart(() -> tickFor(6));
    // Producers reconnect one after the other.
    tickFor(2, () -> flush(trades));
    flush(quotes);

    assertTheBatchAnswer();
  }

  private LiveJob start() throws Exception {
    desk.create(1, "trades", "quotes");
    desk.define(AS_OF);
    LiveJob job = desk.start();
    desk.checkpoint();
    return job;
  }

  /** Makes a quote and a trade for each tick, and lets the producers that work send theirs. */
  private void tickFor(int seconds, Runnable... producers) {
    for (Instant end = Instant.now().plusSeconds(seconds); Instant.now().isBefore(end); ticks++) {
      String time =
          DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
              LocalDateTime.of(2024, 1, 2, 9, 0).plus(TICK.multipliedBy(ticks)));
      String row = "A|{'ts':'" + time + "','ric':'A','%s':" + ticks + "}";
      quotes.add(desk.record("quotes", 0, null, row.formatted("bid")));
      trades.add(desk.record("trades", 0, null, row.formatted("id")));
      List.of(producers).forEach(Runnable::run);
      LockSupport.parkNanos(TICK.toNanos());
    }
  }

  private void flush(List<ProducerRecord<byte[], byte[]>> held) {
    desk.send(held);
    held.clear();
  }

  private void assertTheBatchAnswer() throws Exception {
    desk.define(
        AS_OF.replace("time: ts", "time: ts, as-of: 2999-01-01").replace(".priced", ".batch"));
    BatchRun.run(desk.pipeline(), RunOptions.DEFAULT, false, null, desk.terminal());
    desk.await(() -> assertThat(desk.values("batch")).hasSize(ticks));

    desk.awaitValues("priced", desk.values("batch").toArray(String[]::new));
    assertThat(desk.values("rejects")).isEmpty();
  }
}

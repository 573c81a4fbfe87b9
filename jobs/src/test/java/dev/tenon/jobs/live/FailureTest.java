package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICED_OUT;
import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static dev.tenon.jobs.live.Desk.TRADES_AND_QUOTES;
import static dev.tenon.jobs.live.Desk.VIEW_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.SharedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A view and an as-of join under load, with something breaking halfway, against a naive model. */
class FailureTest {
  private static final int KEYS = 20;
  private static final LocalDateTime OPENING = LocalDateTime.of(2024, 1, 2, 9, 0);

  private final Path folder;
  private final Desk desk;
  private final Random random = new Random(5);
  private final Map<String, Integer> prices = new HashMap<>();
  private final Map<Integer, String> orders = new HashMap<>();
  private final Map<String, Integer> quotes = new HashMap<>();
  private final List<String> priced = new ArrayList<>();
  private int tick;

  FailureTest(@TempDir Path folder) throws IOException {
    this.folder = folder;
    this.desk = new Desk(folder);
    desk.create(3, "prices", "orders", "trades", "quotes", "view", "priced");
    // Nothing is ever idle, so no pause in the test's own feeding can make a row late.
    desk.define(
        "idle-after: never\n" + PRICES_AND_ORDERS + TRADES_AND_QUOTES + VIEW_OUT + PRICED_OUT);
  }

  @AfterEach
  void close() throws IOException {
    desk.close();
  }

  @Test
  void aTaskManagerFails() throws Exception {
    desk.start();
    feedUntilRowsComeOut();
    desk.cluster.terminateTaskManager(0).get();
    desk.cluster.startTaskManager();
    feedTheRestAndCompare();
  }

  @Test
  void theBrokerRestarts() throws Exception {
    desk.start();
    feedUntilRowsComeOut();
    SharedBroker.restart();
    feedTheRestAndCompare();
  }

  @Test
  void theProcessIsKilledAndLaterToldToStop() throws Exception {
    Process killed = desk.spawn("-p", "2");
    try {
      feedUntilRowsComeOut();
    } finally {
      killed.destroyForcibly().waitFor();
    }
    assertThat(folder).isDirectoryContaining("glob:**/tenon-work-*");
    Process stopped = desk.spawn("-p", "3");
    try {
      feedTheRestAndCompare();
      stopped.destroy();
      assertThat(stopped.waitFor(60, TimeUnit.SECONDS)).isTrue();
      assertThat(Files.readString(folder.resolve("log")))
          .contains("resumed", "stopped " + desk.name, "rows of prices");
      assertThat(stopped.exitValue()).isZero();
      assertThat(folder).isDirectoryNotContaining("glob:**/tenon-work-*");
    } finally {
      stopped.destroyForcibly().waitFor();
    }
  }

  /** Ends with a burst that the job is still working on. */
  private void feedUntilRowsComeOut() {
    desk.await(
        () -> {
          feed(30);
          assertThat(desk.values("priced")).isNotEmpty();
        });
    feed(3000);
  }

  private void feedTheRestAndCompare() {
    feed(1000);
    List<ProducerRecord<byte[], byte[]>> closing = new ArrayList<>();
    for (int partition = 0; partition < 3; partition++) {
      closing.add(
          desk.record(
              "trades", partition, null, "Z|{'ts':'2024-01-03T00:00:00','ric':'Z','id':0}"));
      closing.add(
          desk.record(
              "quotes", partition, null, "Z|{'ts':'2024-01-03T00:00:00','ric':'Z','bid':0}"));
    }
    desk.send(closing);
    List<String> view =
        orders.entrySet().stream()
            .map(
                order ->
                    "{'id':%d,'ric':'%s','bid':%s}"
                        .formatted(order.getKey(), order.getValue(), prices.get(order.getValue())))
            .sorted()
            .toList();
    desk.await(() -> assertThat(desk.rows("view").stream().sorted().toList()).isEqualTo(view));
    desk.await(
        () -> assertThat(desk.values("priced").size()).isGreaterThanOrEqualTo(priced.size()));
    assertThat(desk.values("priced").stream().sorted().toList()).isEqualTo(priced);
    assertThat(desk.values("rejects")).isEmpty();
  }

  private void feed(int ticks) {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (int end = tick + ticks; tick < end; tick++) {
      String ric = "R" + random.nextInt(KEYS);
      boolean gone = random.nextInt(10) == 0;
      prices.compute(ric, (key, old) -> gone ? null : tick);
      records.add(
          desk.record(
              "prices",
              null,
              null,
              ric + "|" + (gone ? "" : "{'ric':'%s','bid':%d}".formatted(ric, tick))));

      int id = random.nextInt(10 * KEYS);
      String wanted = random.nextInt(5) == 0 ? null : "R" + random.nextInt(KEYS);
      orders.compute(id, (key, old) -> wanted);
      records.add(
          desk.record(
              "orders",
              null,
              null,
              id + "|" + (wanted == null ? "" : "{'id':%d,'ric':'%s'}".formatted(id, wanted))));

      String time = DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(OPENING.plusSeconds(tick));
      quotes.put(ric, tick);
      records.add(
          desk.record(
              "quotes",
              null,
              null,
              "%s|{'ts':'%s','ric':'%s','bid':%d}".formatted(ric, time, ric, tick)));
      String traded = "R" + random.nextInt(KEYS);
      records.add(
          desk.record(
              "trades",
              null,
              null,
              "%s|{'ts':'%s','ric':'%s','id':%d}".formatted(traded, time, traded, tick)));
      priced.add(
          "{'ts':'%s','ric':'%s','id':%d,'bid':%s}"
              .formatted(time, traded, tick, quotes.get(traded)));
    }
    desk.send(records);
  }
}

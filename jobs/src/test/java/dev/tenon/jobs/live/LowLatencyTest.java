package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICED_OUT;
import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static dev.tenon.jobs.live.Desk.TRADES_AND_QUOTES;
import static dev.tenon.jobs.live.Desk.VIEW_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LowLatencyTest {
  @Test
  void atLeastOnceRowsWaitForNoCheckpointAndNoThreadWakesToFlushThem(@TempDir Path folder)
      throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send("prices", "A|{'ric':'A','bid':1}");
      desk.send("orders", "1|{'id':1,'ric':'A'}");
      desk.create(1, "trades", "quotes");
      desk.define(
          "delivery: at-least-once\ncheckpoint-every: 10min\nidle-after: 100ms\n"
              + PRICES_AND_ORDERS
              + TRADES_AND_QUOTES
              + VIEW_OUT
              + PRICED_OUT);
      desk.start();

      for (int bid = 2; bid < 5; bid++) {
        desk.send("prices", "A|{'ric':'A','bid':%d}".formatted(bid));
        desk.awaitRows("view", "{'id':1,'ric':'A','bid':%d}".formatted(bid));
      }
      desk.send("trades", "A|{'ts':'2024-01-02T09:00:05','ric':'A','id':1}", "A|{");
      desk.awaitValues("priced", "{'ts':'2024-01-02T09:00:05','ric':'A','id':1,'bid':null}");
      desk.await(() -> assertThat(desk.values("rejects")).hasSize(1));

      assertThat(Thread.getAllStackTraces().keySet())
          .extracting(Thread::getName)
          .anyMatch(name -> name.startsWith("Source: " + desk.name))
          .noneMatch(name -> name.startsWith("OutputFlusher") && name.contains(desk.name));
    }
  }
}

package dev.tenon.benchmarks.kafka;

import dev.tenon.benchmarks.asof.TickBacklog;
import dev.tenon.benchmarks.harness.Trial;
import java.time.Duration;
import org.apache.kafka.clients.consumer.Consumer;

/** The most that a backlog allows: one consumer with Tenon's settings, which only counts. */
public final class CountingConsumer {
  private CountingConsumer() {}

  /** Takes the broker's address and how many records to read. The clock starts at the first. */
  public static void main(String[] args) {
    long rows = Long.parseLong(args[1]);
    try (Consumer<byte[], byte[]> consumer =
        BacklogWorkloads.fromStart(
            BacklogWorkloads.clients(args[0]), TickBacklog.TRADES, TickBacklog.QUOTES)) {
      long started = 0;
      for (long count = 0; count < rows; ) {
        int polled = consumer.poll(Duration.ofSeconds(1)).count();
        started = count == 0 ? System.nanoTime() : started;
        count += polled;
      }
      Trial.report(BacklogWorkloads.RATE, Math.round(rows / KafkaWorkloads.secondsSince(started)));
    }
  }
}

package dev.tenon.benchmarks.kafka;

import static java.util.Objects.requireNonNull;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Ratio;
import dev.tenon.benchmarks.harness.Series;
import dev.tenon.benchmarks.harness.Trial;
import dev.tenon.jobs.broker.DevelopmentBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.util.FileUtils;

/**
 * 100,000 orders on 1,000 prices, in JSON. Each contender is a process of its own with a new
 * broker, two partitions a topic, two threads, RocksDB and a commit every second. The broker and
 * the {@link Desk} share the cores with either.
 */
public final class KafkaWorkloads {
  static final int PARALLELISM = 2;
  static final int COMMIT_MILLIS = 1000;

  private static final String RATE = "ticks/s";
  private static final String P99 = "ms";

  /** Long enough that waiting for the last commits is a small part of it. */
  private static final double BURST_SECONDS = 15;

  private static final double STEADY_SECONDS = 6;

  private static final String PIPELINE =
      """
      name: view
      kafka: {bootstrap.servers: "%s"}
      checkpoint-every: %dms
      tables:
        prices: {kafka: prices, format: json, columns: {ric: STRING, bid: INT, ask: INT}, key: ric}
        orders: {kafka: orders, format: json, columns: {orderId: BIGINT, ric: STRING, quantity: INT}, key: orderId}
        view: {join: {left: orders, right: prices, on: ric, how: left%s}}
      outputs:
        view: {kafka: view, format: json}
      """;

  private final Bench bench;
  private final boolean conflates;

  private interface Contender {
    ProcessBuilder command(String broker, Path folder) throws IOException;
  }

  private KafkaWorkloads(Bench bench, boolean conflates) {
    this.bench = bench;
    this.conflates = conflates;
  }

  /** Neither side holds ticks back. */
  public static List<Ratio> everyTick(Bench bench) throws Exception {
    return new KafkaWorkloads(bench, false)
        .compare(
            "View, Kafka to Kafka, exactly-once", "Kafka Streams foreign-key join, no cache", 3);
  }

  /** Both send at most one update of a row in each commit interval. */
  public static List<Ratio> conflated(Bench bench) throws Exception {
    return new KafkaWorkloads(bench, true)
        .compare("View, Kafka to Kafka, conflated", "Kafka Streams foreign-key join, cached", 0);
  }

  private List<Ratio> compare(String work, String peer, double target) throws Exception {
    List<Trial> theirs = new ArrayList<>();
    List<Trial> ours = new ArrayList<>();
    for (int run = 0; run < bench.repeats(); run++) {
      theirs.add(
          trial(
              "Kafka Streams",
              (broker, folder) ->
                  bench.java(StreamsJoin.class, broker, folder.resolve("state"), conflates),
              top -> top / 2));
      double peersTop = Double.parseDouble(theirs.get(run).text(RATE));
      ours.add(trial("Tenon", this::tenon, top -> peersTop / 2));
    }
    // They are sent different numbers of ticks; the desk has checked every row of both.
    Series tenon = new Series(ours, "");
    Series streams = new Series(theirs, "");
    return List.of(
        Ratio.ofUnlikeWork(work, peer, RATE, tenon, streams, target),
        Ratio.ofUnlikeWork(
            work + ": p99 from tick to row at half the peer's top rate",
            peer,
            P99,
            tenon,
            streams,
            Math.min(1, target)));
  }

  private ProcessBuilder tenon(String broker, Path folder) throws IOException {
    String conflate = conflates ? ", conflate: " + COMMIT_MILLIS + "ms" : "";
    Path pipeline =
        Files.writeString(
            folder.resolve("pipeline.yaml"), PIPELINE.formatted(broker, COMMIT_MILLIS, conflate));
    return bench.tenon("run", pipeline, "-p", PARALLELISM);
  }

  private Trial trial(String name, Contender contender, DoubleUnaryOperator steadyRate)
      throws Exception {
    Path folder = Files.createTempDirectory(bench.folder(), "kafka");
    try (DevelopmentBroker broker = DevelopmentBroker.start(0, folder);
        Desk desk = new Desk(broker.address(), (int) bench.scaled(1000))) {
      Process process =
          contender
              .command(broker.address(), folder)
              .redirectErrorStream(true)
              .redirectOutput(bench.folder().resolve("last-run.log").toFile())
              .start();
      Thread stop = new Thread(process::destroyForcibly);
      Runtime.getRuntime().addShutdownHook(stop);
      try {
        long started = System.nanoTime();
        desk.awaitAll(tick -> {});
        Map<String, String> figures = topRate(desk);
        figures.put(
            P99,
            Long.toString(
                p99Millis(
                    desk,
                    steadyRate.applyAsDouble(
                        Double.parseDouble(requireNonNull(figures.get(RATE)))))));
        Trial trial = new Trial(secondsSince(started), Bench.peakBytes(process), figures);
        System.err.printf(
            Locale.ROOT,
            "%s: %.1f s, %d MiB %s%n",
            name,
            trial.seconds(),
            trial.peakBytes() >> 20,
            figures);
        return trial;
      } finally {
        process.destroyForcibly().waitFor();
        Runtime.getRuntime().removeShutdownHook(stop);
      }
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  /**
   * Sends ever larger bursts of ticks. The last is measured, and those before it are the warm-up.
   */
  private Map<String, String> topRate(Desk desk) {
    double wanted = BURST_SECONDS * Math.sqrt(Math.min(1, bench.scale()));
    long burst = bench.scaled(1000);
    for (long warmingSince = System.nanoTime(); ; ) {
      boolean warm = secondsSince(warmingSince) > wanted;
      long started = System.nanoTime();
      long rowsBefore = desk.rows();
      desk.tick(burst);
      desk.awaitAll(tick -> {});
      double seconds = secondsSince(started);
      if (warm && seconds > 0.6 * wanted) {
        if (!conflates && desk.rows() - rowsBefore != burst * Desk.FAN_OUT) {
          throw new IllegalStateException(
              "%d ticks made %d rows".formatted(burst, desk.rows() - rowsBefore));
        }
        return new TreeMap<>(
            Map.of(
                RATE,
                Long.toString(Math.round(burst / seconds)),
                "rows a tick",
                String.format(Locale.ROOT, "%.2f", (desk.rows() - rowsBefore) / (double) burst)));
      }
      burst = (long) (burst * wanted / seconds);
    }
  }

  /** Counts from when each tick was due, so that a desk that falls behind hides no delay. */
  private static long p99Millis(Desk desk, double rate) {
    long first = desk.ticks();
    long started = System.nanoTime();
    long[] counts = new long[1 << 18];
    Desk.Arrivals arrivals =
        tick ->
            counts[
                (int)
                    Math.min(
                        counts.length - 1,
                        1000 * (secondsSince(started) - (tick - first) / rate))]++;
    for (double elapsed = 0; elapsed < STEADY_SECONDS; elapsed = secondsSince(started)) {
      desk.tick(first + (long) (elapsed * rate) - desk.ticks());
      desk.poll(arrivals);
    }
    desk.awaitAll(arrivals);
    Arrays.parallelPrefix(counts, Long::sum);
    return IntStream.range(0, counts.length)
        .filter(millis -> counts[millis] >= 0.99 * counts[counts.length - 1])
        .findFirst()
        .orElseThrow();
  }

  private static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }
}

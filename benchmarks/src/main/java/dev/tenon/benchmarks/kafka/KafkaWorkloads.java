package dev.tenon.benchmarks.kafka;

import static java.util.Objects.requireNonNull;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Measurements;
import dev.tenon.benchmarks.harness.Ratio;
import dev.tenon.benchmarks.harness.Trial;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;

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

  private static final String VIEW =
      """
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
    void start(BrokerTrial trial) throws IOException;
  }

  private KafkaWorkloads(Bench bench, boolean conflates) {
    this.bench = bench;
    this.conflates = conflates;
  }

  /** Neither side holds ticks back. */
  public static List<Ratio> everyTick(Bench bench) throws Exception {
    return new KafkaWorkloads(bench, false)
        .compare(
            "View, Kafka to Kafka, exactly-once", "Kafka Streams foreign-key join, no cache", 8);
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
              trial ->
                  trial.startStreams(
                      conflates ? StreamsJoin.Mode.CACHED : StreamsJoin.Mode.EXACTLY_ONCE),
              top -> top / 2));
      double peersTop = Double.parseDouble(theirs.get(run).text(RATE));
      ours.add(trial("Tenon", this::tenon, top -> peersTop / 2));
    }
    // They are sent different numbers of ticks; the desk has checked every row of both.
    Measurements tenon = new Measurements(ours, "");
    Measurements streams = new Measurements(theirs, "");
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

  /** The tables and the output of the desk's view, with more options for the join. */
  static String view(String options) {
    return VIEW.formatted(options);
  }

  private void tenon(BrokerTrial trial) throws IOException {
    String conflate = conflates ? ", conflate: " + COMMIT_MILLIS + "ms" : "";
    trial.startTenon("checkpoint-every: " + COMMIT_MILLIS + "ms\n" + view(conflate));
  }

  private Trial trial(String name, Contender contender, DoubleUnaryOperator steadyRate)
      throws Exception {
    try (BrokerTrial trial = new BrokerTrial(bench);
        Desk desk = new Desk(trial.broker(), (int) bench.scaled(1000))) {
      contender.start(trial);
      desk.awaitAll(tick -> {});
      Map<String, String> figures = topRate(desk);
      double rate = steadyRate.applyAsDouble(Double.parseDouble(requireNonNull(figures.get(RATE))));
      figures.put(P99, Double.toString(desk.p99Millis(rate, STEADY_SECONDS)));
      return trial.result(name, figures);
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

  static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }
}

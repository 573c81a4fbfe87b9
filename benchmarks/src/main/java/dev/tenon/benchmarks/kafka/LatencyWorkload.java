package dev.tenon.benchmarks.kafka;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Measurements;
import dev.tenon.benchmarks.harness.Ratio;
import dev.tenon.benchmarks.harness.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The time from a tick to each of its rows in a view of 1,000 orders on 10 prices, at least once.
 * The broker's own time is that of the same rows, written straight to the view's topic.
 */
public final class LatencyWorkload {
  private static final int PRICES = 10;
  private static final int SLOW = 100;
  private static final int FAST = 1000;
  private static final double TARGET_MILLIS = 10;

  /** On two cores a contender's compilers are busy for about this long. */
  private static final double WARM_UP_SECONDS = 25;

  /** As long as from one checkpoint or commit to the next, so that every stretch has one. */
  static final int MEASURED_SECONDS = 10;

  private enum Contender {
    BROKER,
    TENON,
    STREAMS
  }

  private LatencyWorkload() {}

  public static List<Ratio> run(Bench bench) throws Exception {
    Measurements broker = series(bench, Contender.BROKER);
    Measurements tenon = series(bench, Contender.TENON);
    Measurements streams = series(bench, Contender.STREAMS);
    return List.of(
        Ratio.againstLimit(
            "View at least once, 100 ticks/s: p99 from tick to row, less the broker's own",
            "ms",
            Math.max(0.1, tenon.median(key(SLOW)) - broker.median(key(SLOW))),
            TARGET_MILLIS,
            tenon),
        new Ratio(
            "View at least once, 1,000 ticks/s: p99 from tick to row",
            "Kafka Streams foreign-key join, at least once, no cache",
            "ms",
            tenon.median(key(FAST)),
            streams.median(key(FAST)),
            tenon.peakBytes(),
            streams.peakBytes(),
            1,
            bench.repeats()));
  }

  private static Measurements series(Bench bench, Contender contender) throws Exception {
    List<Trial> trials = new ArrayList<>();
    for (int run = 0; run < bench.repeats(); run++) {
      try (BrokerTrial trial = new BrokerTrial(bench);
          Desk desk = new Desk(trial.broker(), PRICES)) {
        switch (contender) {
          case BROKER -> desk.writeRowsItself();
          case TENON -> trial.startTenon("delivery: at-least-once\n" + KafkaWorkloads.view(""));
          case STREAMS -> trial.startStreams(StreamsJoin.Mode.AT_LEAST_ONCE);
        }
        desk.awaitAll(tick -> {});
        desk.p99Millis(FAST / 2.0, WARM_UP_SECONDS);
        Map<String, String> figures = new TreeMap<>();
        for (int rate : List.of(SLOW, FAST)) {
          figures.put(key(rate), Double.toString(desk.p99Millis(rate, MEASURED_SECONDS)));
        }
        trials.add(trial.result(contender.name(), figures));
      }
    }
    return new Measurements(trials, "");
  }

  private static String key(int rate) {
    return "p99 ms at " + rate;
  }
}

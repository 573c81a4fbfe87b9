package dev.tenon.benchmarks.serve;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Measurements;
import dev.tenon.benchmarks.harness.Ratio;
import dev.tenon.benchmarks.harness.Trial;
import dev.tenon.jobs.broker.DevelopmentBroker;
import java.io.BufferedReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.flink.util.FileUtils;

/**
 * {@code tenon serve} in a 2 GB heap, on a table that takes 20,000 changes a second. Each of 50
 * viewers has a filter of its own, so no two share an ordering. Between them they jump to a random
 * place 50 times a second, and choose a new sort once a second.
 */
public final class ServeWorkload {
  private static final int VIEWERS = 50;
  private static final int CHANGES_A_SECOND = 20_000;
  private static final int SCROLLS_A_SECOND = 50;
  private static final int WARM_UP_SECONDS = 15;
  private static final int SECONDS = 40;
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final OrderBook book;
  private final int rows;
  private final List<Trader> traders;
  private final SplittableRandom random = new SplittableRandom(2);
  private final List<CompletableFuture<Double>> scrolls = new ArrayList<>();
  private final List<CompletableFuture<Double>> sorts = new ArrayList<>();
  private int choices;

  private ServeWorkload(OrderBook book, int rows, List<Trader> traders) {
    this.book = book;
    this.rows = rows;
    this.traders = traders;
  }

  public static List<Ratio> run(Bench bench) throws Exception {
    int rows = (int) bench.scaled(1_000_000);
    Measurements large = trials(bench, rows);
    Measurements small = trials(bench, rows / 10);
    String work = String.format(Locale.ROOT, "`serve`, %,d ticking rows, 50 viewers: ", rows);
    return List.of(
        againstLimit(work + "p95 of a scroll", large, "scroll", 50),
        againstLimit(work + "p95 of a new sort", large, "sort", 1000),
        againstLimit(work + "from the last change to every screen", large, "settle", 1000),
        Ratio.ofUnlikeWork(
            work + "traffic to one",
            "Tenon on a tenth of the rows",
            "kB a second",
            large,
            small,
            0.9));
  }

  private static Ratio againstLimit(String work, Measurements series, String key, double millis) {
    return Ratio.againstLimit(work, "ms", series.median(key), millis, series);
  }

  private static Measurements trials(Bench bench, int rows) throws Exception {
    List<Trial> trials = new ArrayList<>();
    for (int run = 0; run < bench.repeats(); run++) {
      Path folder = Files.createTempDirectory(bench.folder(), "serve");
      try (DevelopmentBroker broker = DevelopmentBroker.start(0, folder);
          OrderBook book = new OrderBook(broker.address(), rows)) {
        Path pipeline =
            Files.writeString(
                folder.resolve("pipeline.yaml"), OrderBook.PIPELINE.formatted(broker.address()));
        trials.add(trial(bench.tenon("serve", pipeline, "--port", 0), book, rows));
      } finally {
        FileUtils.deleteDirectory(folder.toFile());
      }
    }
    return new Measurements(trials, "");
  }

  private static Trial trial(ProcessBuilder server, OrderBook book, int rows) throws Exception {
    server.environment().merge("TENON_JAVA_OPTS", "-Xmx2g", (given, heap) -> given + " " + heap);
    server.environment().remove("TENON_TOKEN");
    Process process = server.redirectErrorStream(true).start();
    Thread stop = new Thread(process::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(stop);
    List<Trader> traders = new ArrayList<>();
    try {
      URI address = addressOf(process.inputReader());
      HttpClient http = HttpClient.newHttpClient();
      IntStream.range(0, VIEWERS).forEach(viewer -> traders.add(new Trader(http, address)));
      Map<String, String> figures = new ServeWorkload(book, rows, traders).measure();
      Trial trial = new Trial(SECONDS, Bench.peakBytes(process), figures);
      System.err.printf(
          Locale.ROOT, "%,d rows: %d MiB %s%n", rows, trial.peakBytes() >> 20, figures);
      return trial;
    } finally {
      traders.forEach(Trader::close);
      process.destroy();
      process.waitFor();
      Runtime.getRuntime().removeShutdownHook(stop);
    }
  }

  private static URI addressOf(BufferedReader output) {
    return output
        .lines()
        .filter(line -> line.startsWith("serving"))
        .map(line -> URI.create(line.substring(line.indexOf("http"))))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("the server did not start"));
  }

  private Map<String, String> measure() {
    Map<String, String> figures = new TreeMap<>();
    traders.forEach(this::sortAnew);
    figures.put("load", figure(percentile(sorts, 0)));
    trade(WARM_UP_SECONDS);
    scrolls.clear();
    sorts.clear();
    long bytes = bytes();
    trade(SECONDS);
    figures.put("kB a second", figure((bytes() - bytes) / 1e3 / SECONDS / VIEWERS));
    figures.put("settle", figure(millisToSettle()));
    figures.put("scroll", figure(percentile(scrolls, 95)));
    figures.put("scroll p50", figure(percentile(scrolls, 50)));
    figures.put("sort", figure(percentile(sorts, 95)));
    figures.put("sort p50", figure(percentile(sorts, 50)));
    return figures;
  }

  /** Keeps to the clock, so that a slow answer does not lighten the load. */
  private void trade(int seconds) {
    long start = System.nanoTime();
    long changes = 0;
    long questions = 0;
    for (double elapsed = 0; elapsed < seconds; elapsed = (System.nanoTime() - start) / 1e9) {
      for (; changes < elapsed * CHANGES_A_SECOND; changes++) {
        book.tick();
      }
      List<Trader> free = traders.stream().filter(trader -> !trader.isWaiting()).toList();
      if (questions < elapsed * (SCROLLS_A_SECOND + 1) && !free.isEmpty()) {
        Trader trader = free.get(random.nextInt(free.size()));
        if (questions++ % (SCROLLS_A_SECOND + 1) == 0) {
          sortAnew(trader);
        } else {
          scrolls.add(trader.ask(trader.choice(), random.nextInt(rows)));
        }
      }
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
  }

  private void sortAnew(Trader trader) {
    int column = random.nextInt(OrderBook.COLUMNS.size());
    sorts.add(trader.ask(new OrderBook.Choice(column, random.nextBoolean(), ++choices), 0));
  }

  /** How far behind the server was when the changes ended. Every screen must then be right. */
  private double millisToSettle() {
    long start = System.nanoTime();
    long lastChange = start;
    List<List<List<String>>> screens = List.of();
    while (System.nanoTime() - lastChange < Duration.ofSeconds(2).toNanos()) {
      List<List<List<String>>> now = traders.stream().map(Trader::rows).toList();
      lastChange = now.equals(screens) ? lastChange : System.nanoTime();
      screens = now;
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
    for (int i = 0; i < VIEWERS; i++) {
      Trader trader = traders.get(i);
      if (!screens.get(i).equals(book.slice(trader.choice(), trader.first(), Trader.ROWS))) {
        throw new IllegalStateException("the rows are wrong for " + trader.choice());
      }
    }
    return (lastChange - start) / 1e6;
  }

  private long bytes() {
    return traders.stream().mapToLong(Trader::bytes).sum();
  }

  private static double percentile(List<CompletableFuture<Double>> answers, int percent) {
    double[] millis =
        answers.stream()
            .mapToDouble(answer -> answer.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join())
            .sorted()
            .toArray();
    return millis[millis.length * percent / 100];
  }

  private static String figure(double value) {
    return String.format(Locale.ROOT, "%.1f", value);
  }
}

package dev.tenon.benchmarks.views;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Measurements;
import dev.tenon.benchmarks.harness.Ratio;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Views and groups against Flink SQL, and the cost of sessions. Rates count input rows. */
public final class ViewWorkloads {
  private static final String RATE = "rows/s";
  private static final String PEER = "Flink SQL left join, no upsert materializer";
  private static final String TICKS = "View, 100k orders on 1k prices, price ticks";

  private ViewWorkloads() {}

  public static List<Ratio> ticks(Bench bench) throws Exception {
    return List.of(
        compare(bench, TICKS + ", RocksDB", PEER, 10, small("rocksdb", 0)),
        compare(bench, TICKS + ", heap", PEER, 2, small("hashmap", 0)));
  }

  public static List<Ratio> conflated(Bench bench) throws Exception {
    String peer = "Flink SQL left join, mini-batches of 100 ms";
    return List.of(
        compare(bench, TICKS + " conflated to 100 ms, RocksDB", peer, 2, small("rocksdb", 100)),
        compare(bench, TICKS + " conflated to 100 ms, heap", peer, 2, small("hashmap", 100)));
  }

  /** The load takes minutes, so each contender's runs share one. */
  public static List<Ratio> large(Bench bench) throws Exception {
    long orders = bench.scaled(5_000_000);
    long prices = bench.scaled(1_000_000);
    String work =
        String.format(
            Locale.ROOT, "View, %,d orders on %,d prices, both changing, RocksDB", orders, prices);
    Object[] setup = {orders, prices, "both", "rocksdb", 0, bench.repeats()};
    Measurements tenon =
        bench.measureInOneProcess("Tenon: " + work, bench.java(TenonView.class, setup), RATE);
    Measurements flink =
        bench.measureInOneProcess(
            "Flink SQL: " + work, bench.java(FlinkSqlView.class, setup), RATE);
    return List.of(Ratio.of(work, PEER, RATE, tenon, flink, 2));
  }

  /** Each contender's runs share one load. */
  public static List<Ratio> groups(Bench bench) throws Exception {
    List<Ratio> ratios = new ArrayList<>();
    for (long orders : List.of(100_000L, Math.max(1000, bench.scaled(1_000_000)))) {
      String work =
          String.format(
              Locale.ROOT,
              "`group` with a sum and a maximum, %,d changing orders of 500 traders, RocksDB",
              orders);
      Object[] setup = {orders, 2, "groups", "rocksdb", 0, bench.repeats()};
      Measurements tenon =
          bench.measureInOneProcess("Tenon: " + work, bench.java(TenonGroup.class, setup), RATE);
      Measurements flink =
          bench.measureInOneProcess(
              "Flink SQL: " + work, bench.java(FlinkSqlView.class, setup), RATE);
      ratios.add(Ratio.of(work, "Flink SQL GROUP BY", RATE, tenon, flink, 5));
    }
    return ratios;
  }

  public static List<Ratio> sessions(Bench bench) throws Exception {
    long sessions = bench.scaled(10_000);
    Measurements none =
        bench.measure("no sessions", bench.java(TenonView.class, small("rocksdb", 0).toArray()));
    Measurements one = withSessions(bench, 1);
    Measurements many = withSessions(bench, sessions);
    String open = String.format(Locale.ROOT, "%,d sessions of 10 rows", sessions);
    String latency = "From a put to its row, without Kafka, " + open;
    return List.of(
        Ratio.of(TICKS + ", beside " + open, "Tenon without sessions", RATE, many, none, 0.9),
        Ratio.of(latency, "Tenon with one session", "ms p50", many, one, 0),
        Ratio.of(latency, "Tenon with one session", "ms p99", many, one, 0));
  }

  private static Measurements withSessions(Bench bench, long sessions) throws Exception {
    Object[] arguments = Stream.concat(small("rocksdb", 0).stream(), Stream.of(sessions)).toArray();
    return bench.measure(sessions + " sessions", bench.java(TenonSessions.class, arguments));
  }

  private static List<Object> small(String backend, int conflationMillis) {
    return List.of(100_000, 1000, "ticks", backend, conflationMillis, 1);
  }

  private static Ratio compare(
      Bench bench, String work, String peer, double target, List<Object> setup) throws Exception {
    Measurements tenon =
        bench.measure("Tenon: " + work, bench.java(TenonView.class, setup.toArray()));
    Measurements flink =
        bench.measure("Flink SQL: " + work, bench.java(FlinkSqlView.class, setup.toArray()));
    return Ratio.of(work, peer, RATE, tenon, flink, target);
  }
}

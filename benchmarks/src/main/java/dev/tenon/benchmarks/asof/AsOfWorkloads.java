package dev.tenon.benchmarks.asof;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Measurements;
import dev.tenon.benchmarks.harness.Ratio;
import java.util.List;
import java.util.Locale;

/** The streaming as-of join against Flink SQL's temporal join. Rates count input rows. */
public final class AsOfWorkloads {
  private AsOfWorkloads() {}

  public static List<Ratio> compare(Bench bench, int symbols) throws Exception {
    return List.of(
        compare(bench, symbols, "rocksdb", "RocksDB", 50),
        compare(bench, symbols, "hashmap", "heap", 2));
  }

  /** The pairs of a window against Flink SQL's interval join. */
  public static List<Ratio> pairs(Bench bench) throws Exception {
    String work =
        "Streaming window, operator alone, pairs of trades and quotes 1:5, 1,000 symbols, RocksDB";
    Object[] setup = {Pairs.SYMBOLS, "rocksdb", bench.scaled(7_000)};
    Measurements tenon = bench.measure("Tenon: " + work, bench.java(Pairs.OfTenon.class, setup));
    Measurements flink =
        bench.measure("Flink SQL: " + work, bench.java(Pairs.OfFlinkSql.class, setup));
    return List.of(Ratio.of(work, "Flink SQL interval join", Contest.RATE, tenon, flink, 10));
  }

  private static Ratio compare(
      Bench bench, int symbols, String backend, String backendName, double target)
      throws Exception {
    String work =
        String.format(
            Locale.ROOT,
            "Streaming as-of, operator alone, trades to quotes 1:5, %,d symbols, %s",
            symbols,
            backendName);
    Object[] setup = {symbols, backend, bench.scaled(7_000)};
    Measurements tenon = bench.measure("Tenon: " + work, bench.java(TenonAsOf.class, setup));
    Measurements flink = bench.measure("Flink SQL: " + work, bench.java(FlinkSqlAsOf.class, setup));
    return Ratio.of(work, "Flink SQL temporal join", Contest.RATE, tenon, flink, target);
  }
}

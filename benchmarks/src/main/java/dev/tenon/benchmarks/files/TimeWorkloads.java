package dev.tenon.benchmarks.files;

import static dev.tenon.benchmarks.files.DuckDb.literal;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Measurements;
import dev.tenon.benchmarks.harness.Ratio;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** Horizons and windows over Parquet files, beside simpler work and beside DuckDB. */
public final class TimeWorkloads {
  private static final List<Integer> HORIZON_SECONDS = List.of(-3, 0, 1, 10, 60);

  /** DuckDB's range join takes time in the square of the rows, so it gets no more than this. */
  private static final double MOST_FOR_DUCKDB = 0.25;

  private static final String RANGE_JOIN =
      """
      SELECT t.*, sum(qty)::BIGINT, sum(px * qty) / sum(qty), max(px) FROM %s t LEFT JOIN %s p
      ON t.symbol = p.symbol AND p.ts BETWEEN t.ts - INTERVAL 5 SECOND AND t.ts + INTERVAL 5 SECOND
      GROUP BY ALL
      """;

  private TimeWorkloads() {}

  public static List<Ratio> horizons(Bench bench) throws Exception {
    Path trades = new FileData(bench).trades("parquet");
    Path quotes = new FileData(bench).quotes("parquet");
    FileContenders run = new FileContenders(bench, "parquet");
    String offsets =
        HORIZON_SECONDS.stream().map(seconds -> seconds + "s").collect(Collectors.joining(","));
    Measurements one = tenon(run, "asof", trades, quotes, "--horizons=1s");
    Measurements five = tenon(run, "asof", trades, quotes, "--horizons=" + offsets);
    StringBuilder columns = new StringBuilder("t.*");
    StringBuilder joins = new StringBuilder(literal(trades) + " t");
    for (int i = 0; i < HORIZON_SECONDS.size(); i++) {
      columns.append(", q%1$d.bid, q%1$d.ask".formatted(i));
      joins.append(
          " ASOF LEFT JOIN %1$s q%2$d ON t.symbol = q%2$d.symbol AND t.ts + to_seconds(%3$d) >= q%2$d.ts"
              .formatted(literal(quotes), i, HORIZON_SECONDS.get(i)));
    }
    Measurements duck =
        run.measure("DuckDB, five joins", run.duckDb("SELECT " + columns + " FROM " + joins));
    String work = "`asof` at five horizons, " + FileWorkloads.sizes(bench, "parquet", 10, 40);
    return List.of(
        Ratio.ofUnlikeWork(work, "Tenon at one horizon", "s", five, one, 0.5),
        Ratio.of(work, "DuckDB, five as-of joins", "s", five, duck, 2));
  }

  public static List<Ratio> windows(Bench bench) throws Exception {
    FileData data = new FileData(bench);
    Measurements asOf =
        tenon(
            new FileContenders(bench, "parquet"),
            "asof",
            data.trades("parquet"),
            data.prints("parquet"));
    Measurements narrow = window(bench, 5);
    Bench small = bench.rescaled(Math.min(1, MOST_FOR_DUCKDB / bench.scale()));
    FileContenders run = new FileContenders(small, "parquet");
    String query =
        RANGE_JOIN.formatted(
            literal(new FileData(small).trades("parquet")),
            literal(new FileData(small).prints("parquet")));
    return List.of(
        Ratio.ofUnlikeWork(work(bench, "10 s"), "Tenon's `asof`", "s", narrow, asOf, 0.5),
        Ratio.ofUnlikeWork(
            work(bench, "1,000 s"),
            "Tenon's window of 10 s",
            "s",
            window(bench, 500),
            narrow,
            1 / 1.3),
        Ratio.of(
            work(small, "10 s"),
            "DuckDB, a range join and grouping",
            "s",
            window(small, 5),
            run.measure("DuckDB, range join", run.duckDb(query)),
            10));
  }

  private static String work(Bench bench, String width) {
    return "`window` of %s with three aggregates, %s"
        .formatted(width, FileWorkloads.sizes(bench, "parquet", 10, 40));
  }

  private static Measurements window(Bench bench, int seconds) throws Exception {
    FileData data = new FileData(bench);
    return tenon(
        new FileContenders(bench, "parquet"),
        "window",
        data.trades("parquet"),
        data.prints("parquet"),
        "--from=-" + seconds + "s",
        "--to=" + seconds + "s",
        "--aggregate=volume=sum(qty)",
        "--aggregate=vwap=wmean(px, qty)",
        "--aggregate=high=max(px)");
  }

  private static Measurements tenon(
      FileContenders run, String verb, Path left, Path right, String... flags) throws Exception {
    ProcessBuilder command =
        run.tenon(verb, left, right, "--on", "ts", "--by", "symbol", "--unordered");
    command.command().addAll(List.of(flags));
    return run.measure("Tenon " + verb + " " + String.join(" ", flags), command);
  }
}

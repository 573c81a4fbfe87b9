package dev.tenon.benchmarks.files;

import static dev.tenon.benchmarks.files.DuckDb.literal;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Measurements;
import dev.tenon.benchmarks.harness.Ratio;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** Tenon's file commands beside other engines. */
public final class FileWorkloads {

  private static final String AS_OF =
      "SELECT t.*, bid, ask FROM %s t ASOF LEFT JOIN %s q ON t.symbol = q.symbol AND t.ts >= q.ts";
  private static final String JOIN = "SELECT * FROM %s JOIN %s USING (customer_id)";

  /** Equal to a merge as long as no file repeats a key. */
  private static final String GROUPED =
      "SELECT id, any_value(COLUMNS(* EXCLUDE id)) FROM read_csv(%s, union_by_name = true) GROUP BY id";

  private FileWorkloads() {}

  public static List<Ratio> asOf(Bench bench) throws Exception {
    FileData data = new FileData(bench);
    return List.of(
        asOf(bench, "csv", "in time order", data.trades("csv"), data.quotes("csv"), 1 / 0.6));
  }

  public static List<Ratio> join(Bench bench) throws Exception {
    return List.of(join(bench, "csv", 1));
  }

  public static List<Ratio> parquet(Bench bench) throws Exception {
    FileData data = new FileData(bench);
    Path trades = data.trades("parquet");
    Path quotes = data.quotes("parquet");
    return List.of(
        asOf(bench, "parquet", "in time order", trades, quotes, 1),
        asOf(
            bench, "parquet", "in no order", data.shuffled(trades), data.shuffled(quotes), 1 / 1.5),
        join(bench, "parquet", 1 / 1.5));
  }

  private static Ratio asOf(
      Bench bench, String format, String order, Path trades, Path quotes, double target)
      throws Exception {
    FileContenders run = new FileContenders(bench, format);
    String work = "`asof`, " + sizes(bench, format, 10, 40) + ", " + order;
    return Ratio.of(
        work,
        "DuckDB",
        "s",
        run.measure(
            "Tenon " + work,
            run.tenon("asof", trades, quotes, "--on", "ts", "--by", "symbol"),
            trades),
        run.measure(
            "DuckDB " + work, run.duckDb(AS_OF.formatted(literal(trades), literal(quotes)))),
        target);
  }

  private static Ratio join(Bench bench, String format, double target) throws Exception {
    Path orders = new FileData(bench).orders(format);
    Path customers = new FileData(bench).customers(format);
    FileContenders run = new FileContenders(bench, format);
    String work = "`join`, " + sizes(bench, format, 40, 10);
    return Ratio.of(
        work,
        "DuckDB",
        "s",
        run.measure(
            "Tenon " + work, run.tenon("join", orders, customers, "--on", "customer_id"), orders),
        run.measure(
            "DuckDB " + work, run.duckDb(JOIN.formatted(literal(orders), literal(customers)))),
        target);
  }

  public static List<Ratio> merge(Bench bench) throws Exception {
    List<Path> files = new FileData(bench).features(100, bench.scaled(16_000_000));
    String chain =
        files.stream()
            .skip(1)
            .map(file -> " FULL JOIN " + literal(file) + " USING (id)")
            .collect(Collectors.joining());
    String work = "`merge`, 100 CSV files of skewed sizes, " + millions(bench, 16) + " rows";
    Path all = files.get(0).resolveSibling("*.csv");
    FileContenders run = new FileContenders(bench, "csv");
    Measurements tenon =
        run.measure("Tenon " + work, run.tenon("merge", all, "--on", "id", "--unordered"));
    Measurements joins =
        run.measure("DuckDB, joins", run.duckDb("SELECT * FROM " + literal(files.get(0)) + chain));
    Measurements groups =
        run.measure("DuckDB, groups", run.duckDb(GROUPED.formatted(literal(all))));
    return List.of(
        Ratio.of(work, "DuckDB, a chain of full joins", "s", tenon, joins, 2),
        Ratio.of(work, "DuckDB, a union grouped by key", "s", tenon, groups, 0));
  }

  public static List<Ratio> flinkSql(Bench bench) throws Exception {
    Path orders = new FileData(bench).orders("csv");
    Path customers = new FileData(bench).customers("csv");
    FileContenders run = new FileContenders(bench, "csv");
    Measurements tenon =
        run.measure(
            "Tenon join",
            run.tenon("join", orders, customers, "--on", "customer_id", "--unordered"));
    Path parts = bench.folder().resolve("flink-output");
    Measurements flink =
        bench
            .measure("Flink SQL join", bench.java(FlinkSqlJoin.class, orders, customers, parts))
            .withResult(DuckDb.digest(parts.resolve("*")));
    org.apache.flink.util.FileUtils.deleteDirectory(parts.toFile());
    return List.of(
        Ratio.of(
            "`join`, " + sizes(bench, "csv", 40, 10), "Flink SQL batch", "s", tenon, flink, 2));
  }

  public static List<Ratio> startUp(Bench bench) throws Exception {
    FileData tenRows = new FileData(bench.rescaled(10 / (40_000_000 * bench.scale())));
    FileContenders run = new FileContenders(bench, "csv");
    Measurements tenon =
        run.measure(
            "Tenon, ten rows",
            run.tenon(
                "join", tenRows.orders("csv"), tenRows.customers("csv"), "--on", "customer_id"));
    Measurements empty = bench.measure("An empty job", bench.java(EmptyJob.class));
    return List.of(
        Ratio.ofUnlikeWork(
            "`join`, ten rows", "An empty Flink DataStream job", "s", tenon, empty, 1));
  }

  static String sizes(Bench bench, String format, int left, int right) {
    return (format.equals("csv") ? "CSV " : "Parquet ")
        + millions(bench, left)
        + " x "
        + millions(bench, right);
  }

  static String millions(Bench bench, int count) {
    return BigDecimal.valueOf(bench.scaled(count * 1_000_000L), 6)
            .stripTrailingZeros()
            .toPlainString()
        + "M";
  }
}

package dev.tenon.benchmarks.files;

import static dev.tenon.benchmarks.files.DuckDb.literal;

import dev.tenon.benchmarks.files.FileContenders.Order;
import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Ratio;
import dev.tenon.benchmarks.harness.Series;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** Tenon's file commands beside other engines. */
public final class FileWorkloads {

  private static final double A_THIRD = 1.0 / 3;
  private static final String AS_OF =
      "SELECT t.*, bid, ask FROM %s t ASOF LEFT JOIN %s q ON t.symbol = q.symbol AND t.ts >= q.ts";
  private static final String JOIN = "SELECT * FROM %s JOIN %s USING (customer_id)";

  /** Equal to a merge as long as no file repeats a key. */
  private static final String GROUPED =
      "SELECT id, any_value(COLUMNS(* EXCLUDE id)) FROM read_csv(%s, union_by_name = true) GROUP BY id";

  private FileWorkloads() {}

  public static List<Ratio> asOf(Bench bench) throws Exception {
    return List.of(asOf(bench, "csv", Order.ANY, A_THIRD), asOf(bench, "csv", Order.FIXED, 0));
  }

  public static List<Ratio> join(Bench bench) throws Exception {
    return List.of(join(bench, "csv", Order.ANY, A_THIRD), join(bench, "csv", Order.FIXED, 0));
  }

  public static List<Ratio> parquet(Bench bench) throws Exception {
    return List.of(asOf(bench, "parquet", Order.ANY, 0), join(bench, "parquet", Order.ANY, 0));
  }

  private static Ratio asOf(Bench bench, String format, Order order, double target)
      throws Exception {
    Path trades = new FileData(bench).trades(format);
    Path quotes = new FileData(bench).quotes(format);
    String query =
        AS_OF.formatted(literal(trades), literal(quotes))
            + (order == Order.FIXED ? " ORDER BY t.ts" : "");
    String work = "`asof`, " + sizes(bench, format, 10, 40);
    return besideDuckDb(
        new FileContenders(bench, format, order),
        work,
        query,
        target,
        "asof",
        trades,
        quotes,
        "--on",
        "ts",
        "--by",
        "symbol");
  }

  private static Ratio join(Bench bench, String format, Order order, double target)
      throws Exception {
    Path orders = new FileData(bench).orders(format);
    Path customers = new FileData(bench).customers(format);
    String query =
        JOIN.formatted(literal(orders), literal(customers))
            + (order == Order.FIXED ? " ORDER BY order_id" : "");
    String work = "`join`, " + sizes(bench, format, 40, 10);
    return besideDuckDb(
        new FileContenders(bench, format, order),
        work,
        query,
        target,
        "join",
        orders,
        customers,
        "--on",
        "customer_id");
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
    Series tenon =
        run.measure("Tenon " + work, run.tenon("merge", all, "--on", "id", "--unordered"));
    Series joins =
        run.measure("DuckDB, joins", run.duckDb("SELECT * FROM " + literal(files.get(0)) + chain));
    Series groups = run.measure("DuckDB, groups", run.duckDb(GROUPED.formatted(literal(all))));
    return List.of(
        Ratio.of(work, "DuckDB, a chain of full joins", "s", tenon, joins, 2),
        Ratio.of(work, "DuckDB, a union grouped by key", "s", tenon, groups, 0));
  }

  private static Ratio besideDuckDb(
      FileContenders run, String work, String query, double target, Object... arguments)
      throws Exception {
    ProcessBuilder tenon = run.tenon(arguments);
    if (run.order() == Order.ANY) {
      tenon.command().add("--unordered");
    }
    String named = work + (run.order() == Order.FIXED ? ", ordered" : "");
    return Ratio.of(
        named,
        "DuckDB",
        "s",
        run.measure("Tenon " + named, tenon),
        run.measure("DuckDB " + named, run.duckDb(query)),
        target);
  }

  public static List<Ratio> flinkSql(Bench bench) throws Exception {
    Path orders = new FileData(bench).orders("csv");
    Path customers = new FileData(bench).customers("csv");
    FileContenders run = new FileContenders(bench, "csv");
    Series tenon =
        run.measure(
            "Tenon join",
            run.tenon("join", orders, customers, "--on", "customer_id", "--unordered"));
    Path parts = bench.folder().resolve("flink-output");
    Series flink =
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
    Series tenon =
        run.measure(
            "Tenon, ten rows",
            run.tenon(
                "join", tenRows.orders("csv"), tenRows.customers("csv"), "--on", "customer_id"));
    Series empty = bench.measure("An empty job", bench.java(EmptyJob.class));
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

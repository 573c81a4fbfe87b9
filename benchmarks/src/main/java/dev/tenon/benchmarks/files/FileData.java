package dev.tenon.benchmarks.files;

import dev.tenon.benchmarks.harness.Bench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Generates input files, the same on every run, and keeps them for the next. */
record FileData(Bench bench) {
  private static final long DAY_MICROS = 23_400_000_000L;

  /** A trading day of trades in 5,000 symbols, in time order. */
  Path trades(String format) throws IOException, SQLException {
    return ticks(
        "trades",
        bench.scaled(10_000_000),
        format,
        "(10000 + hash(i, 2) % 90000)::BIGINT / 100 AS price, (1 + hash(i, 3) % 1000)::BIGINT AS size");
  }

  Path quotes(String format) throws IOException, SQLException {
    return ticks(
        "quotes",
        bench.scaled(40_000_000),
        format,
        "(10000 + hash(i, 4) % 90000)::BIGINT / 100 AS bid, (10002 + hash(i, 4) % 90000)::BIGINT / 100 AS ask");
  }

  /** Prices are in quarters, so that DuckDB's sums of them are exact too. */
  Path prints(String format) throws IOException, SQLException {
    return ticks(
        "prints",
        bench.scaled(40_000_000),
        format,
        "(400 + hash(i, 12) % 3600)::DOUBLE / 4 AS px, (1 + hash(i, 13) % 1000)::BIGINT AS qty");
  }

  private Path ticks(String name, long rows, String format, String values)
      throws IOException, SQLException {
    return file(
        name + "-" + rows + "." + format,
        "SELECT TIMESTAMP '2024-03-04 09:30:00' + to_microseconds(i * %d) AS ts, 'S' || (hash(i, '%s') %% 5000) AS symbol, %s FROM range(%d) t(i)"
            .formatted(DAY_MICROS / rows, name, values, rows));
  }

  /** The same rows in no order. */
  Path shuffled(Path ticks) throws IOException, SQLException {
    return file(
        "shuffled-" + ticks.getFileName(), "FROM " + DuckDb.literal(ticks) + " ORDER BY hash(ts)");
  }

  /** Each order has one customer, chosen at random. */
  Path orders(String format) throws IOException, SQLException {
    long rows = bench.scaled(40_000_000);
    return file(
        "orders-" + rows + "." + format,
        "SELECT i AS order_id, (hash(i, 5) %% %d)::BIGINT AS customer_id, (hash(i, 6) %% 100000)::BIGINT / 100 AS amount FROM range(%d) t(i)"
            .formatted(bench.scaled(10_000_000), rows));
  }

  Path customers(String format) throws IOException, SQLException {
    long rows = bench.scaled(10_000_000);
    return file(
        "customers-" + rows + "." + format,
        "SELECT i AS customer_id, 'name-' || (hash(i, 7) %% 1000000) AS name, (hash(i, 8) %% 200)::BIGINT AS region FROM range(%d) t(i) ORDER BY hash(i, 9)"
            .formatted(rows));
  }

  /** Inputs for a merge. The nth largest has 1/n of the largest one's keys, drawn from those. */
  List<Path> features(int inputs, long totalRows) throws IOException, SQLException {
    double harmonic = IntStream.rangeClosed(1, inputs).mapToDouble(n -> 1.0 / n).sum();
    long keys = Math.round(totalRows / harmonic);
    List<Path> files = new ArrayList<>();
    List<String> statements = new ArrayList<>();
    Path folder = bench.folder().resolve("features-" + inputs + "-" + totalRows);
    Path partial = folder.resolveSibling("partial-" + folder.getFileName());
    for (int n = 1; n <= inputs; n++) {
      String name = "f%04d.csv".formatted(n);
      files.add(folder.resolve(name));
      statements.add(
          "COPY (SELECT (i * %d + hash(i, %d) %% %d)::BIGINT AS id, hash(i, 10, %d) %% 100000 AS v%d FROM range(%d) t(i) ORDER BY hash(i, 11)) TO %s"
              .formatted(
                  n, n, n, n, n, Math.max(1, keys / n), DuckDb.literal(partial.resolve(name))));
    }
    if (!Files.exists(folder)) {
      Files.createDirectories(partial);
      DuckDb.execute(statements.toArray(String[]::new));
      Files.move(partial, folder);
    }
    return files;
  }

  private Path file(String name, String query) throws IOException, SQLException {
    Path file = bench.folder().resolve(name);
    if (!Files.exists(file)) {
      Path partial = file.resolveSibling("partial-" + name);
      DuckDb.execute("COPY (" + query + ") TO " + DuckDb.literal(partial));
      Files.move(partial, file);
    }
    return file;
  }
}

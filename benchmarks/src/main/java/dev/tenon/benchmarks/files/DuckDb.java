package dev.tenon.benchmarks.files;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** DuckDB: a peer, the maker of the data, and the judge of whether two outputs agree. */
public final class DuckDb {
  private DuckDb() {}

  /** Runs statements as a contender. */
  public static void main(String[] statements) throws SQLException {
    execute(statements);
  }

  static void execute(String... statements) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** The number of rows and a sum of their hashes, whatever their order. */
  static String digest(Path files) throws SQLException {
    return digestOf(reader(files));
  }

  /** Whether two files have the same values in their first columns, in the same order. */
  static boolean startAlike(Path one, Path other) throws SQLException {
    String numbered = "(SELECT row_number() OVER (), #1 FROM %s)";
    return digestOf(numbered.formatted(reader(one)))
        .equals(digestOf(numbered.formatted(reader(other))));
  }

  private static String digestOf(String rows) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement();
        ResultSet sums =
            statement.executeQuery("SELECT count(*), sum(hash(*COLUMNS(*))) FROM " + rows)) {
      sums.next();
      return sums.getLong(1) + " rows, " + sums.getString(2);
    }
  }

  /** CSV is read as text: sniffed types would depend on which rows come first. */
  private static String reader(Path files) {
    String name = files.toString();
    return name.endsWith(".parquet")
        ? literal(files)
        : "read_csv(%s, all_varchar = true, header = %b)"
            .formatted(literal(files), name.endsWith(".csv"));
  }

  static String literal(Path file) {
    return "'" + file.toString().replace("'", "''") + "'";
  }
}

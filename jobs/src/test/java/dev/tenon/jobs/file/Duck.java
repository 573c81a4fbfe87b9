package dev.tenon.jobs.file;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** DuckDB, as another reader and writer of the files in a folder. */
final class Duck implements AutoCloseable {
  private final Path folder;
  private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");

  Duck(Path folder) throws SQLException {
    this.folder = folder;
    query("SET autoinstall_known_extensions = false");
  }

  /** The first column of each row. A path in the query starts with {@code ~}. */
  List<String> query(String sql) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      if (statement.execute(sql.replace("'~", "'" + folder))) {
        for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
          values.add(rows.getString(1));
        }
      }
    }
    return values;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}

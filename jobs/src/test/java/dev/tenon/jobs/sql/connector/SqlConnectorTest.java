package dev.tenon.jobs.sql.connector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.Workdir;
import dev.tenon.jobs.live.Desk;
import dev.tenon.jobs.recovery.StartOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlConnectorTest {
  private static final String SECRET = "hunter2";

  private final String url = "jdbc:derby:memory:" + UUID.randomUUID();
  @TempDir Path folder;

  @BeforeEach
  void createTables() throws SQLException {
    System.setProperty("derby.stream.error.file", folder.resolve("derby.log").toString());
    try (Connection database = DriverManager.getConnection(url + ";create=true");
        Statement sql = database.createStatement()) {
      sql.execute("CREATE TABLE names (ric VARCHAR(9), name VARCHAR(9))");
      sql.execute("INSERT INTO names VALUES ('B', 'Beta'), ('A', 'Alpha')");
      sql.execute("CREATE TABLE totals (name VARCHAR(9) PRIMARY KEY, qty INT)");
    }
  }

  private String jdbc(String table) {
    return "{connector: jdbc, url: '%s;password=%s', table-name: %s, username: APP, password: %s}"
        .formatted(url, SECRET, table, SECRET);
  }

  private String totalsOf(String orders) {
    return """
        tables:
          orders: %s
          names: {connector: %s, columns: {ric: STRING, name: STRING}, key: ric}
          named: {join: {left: orders, right: names, on: ric}}
          totals: {group: {from: named, by: name, aggregate: {qty: sum(qty), n: count(*)}}}
        outputs:
          totals: {connector: %s, columns: {name: STRING, qty: INT}}
        """
        .formatted(orders, jdbc("names"), jdbc("totals"));
  }

  private List<String> totals() throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Connection database = DriverManager.getConnection(url);
        Statement sql = database.createStatement();
        ResultSet found = sql.executeQuery("SELECT * FROM totals ORDER BY name")) {
      while (found.next()) {
        rows.add(found.getString(1) + " " + found.getInt(2));
      }
    }
    return rows;
  }

  @Test
  void aBatchReadsAndWritesADatabase() throws Exception {
    Workdir here =
        new Workdir(folder)
            .with("orders.csv", "ric,qty\nA,1\nB,2\nA,4\n")
            .with("p.yaml", totalsOf("{file: orders.csv}") + "  names: {file: \"-\"}\n");

    assertThat(here.output("run p.yaml -p 2")).isEqualTo("ric,name\nB,Beta\nA,Alpha\n");
    assertThat(totals()).containsExactly("Alpha 5", "Beta 2");
    assertThat(here.output("explain p.yaml")).contains("connector jdbc").doesNotContain(SECRET);
  }

  @Test
  void aLiveJobKeepsADatabaseUpToDateAndStoresNoPassword() throws Exception {
    String yaml =
        totalsOf("{kafka: \"${N}.orders\", columns: {id: INT, ric: STRING, qty: INT}, key: id}");
    try (Desk desk = new Desk(folder)) {
      desk.send("orders", "1|{'id':1,'ric':'A','qty':1}", "2|{'id':2,'ric':'B','qty':2}");
      desk.define(yaml);
      desk.start();
      desk.await(() -> assertThat(totals()).containsExactly("Alpha 1", "Beta 2"));
      desk.stop();
      desk.define(yaml.replace("sum(qty)", "max(qty)"));
      assertThatThrownBy(desk::start).hasMessageContaining("would keep rows that no longer hold");
      desk.define(yaml.replace(SECRET, SECRET + "b"));
      desk.send("orders", "2|{'id':2,'ric':'A','qty':2}");
      desk.start(3, StartOptions.RESUME);

      desk.await(() -> assertThat(totals()).containsExactly("Alpha 3"));
      desk.stop();
      assertThat(desk.said()).doesNotContain(SECRET);
      assertThat(desk.storedFiles()).noneMatch(file -> file.contains(SECRET));
    }
  }

  @Test
  void aConnectorThatDoesNotEndIsALogWithEventTime() throws Exception {
    Files.createDirectory(folder.resolve("in"));
    Files.writeString(
        folder.resolve("in/1.json"),
        "{\"ts\": \"2024-01-02 09:00:01\", \"n\": 1}\n{\"ts\": \"2024-01-02 09:05:00\", \"n\": 2}\n");
    try (Desk desk = new Desk(folder)) {
      desk.define(
          """
          tables:
            ticks:
              connector: {connector: filesystem, path: "%s", format: json, source.monitor-interval: 100ms}
              columns: {ts: TIMESTAMP(3), n: INT}
              time: ts
            bars: {resample: {from: ticks, on: ts, every: 1min, aggregate: {n: sum(n)}}, select: n}
          outputs: {bars: {kafka: "${N}.bars"}}
          """
              .formatted(folder.resolve("in").toUri()));
      desk.start();
      desk.awaitValues("bars", "{'n':1}");
      desk.stop();
      Files.writeString(
          folder.resolve("in/2.json"), "{\"ts\": \"2024-01-02 09:09:00\", \"n\": 4}\n");
      desk.start();
      desk.awaitValues("bars", "{'n':1}", "{'n':2}");
    }
  }

  @Test
  void aRefusalNamesThePlaceAndNoSecret() {
    String yaml = "tables:\n  t: {connector: %s, columns: {n: INT}}\noutputs: {t: {file: \"-\"}}\n";
    Workdir here = new Workdir(folder);
    assertThat(here.with("p.yaml", yaml.formatted("{connector: paimon}")).refusal("run p.yaml"))
        .contains("p.yaml:2:", "paimon", "TENON_CLASSPATH");
    assertThat(
            here.with("p.yaml", yaml.formatted(jdbc("t").replace("derby", "nosuch")))
                .refusal("run p.yaml"))
        .contains("p.yaml:2:", "jdbc:nosuch")
        .doesNotContain(SECRET);
  }
}

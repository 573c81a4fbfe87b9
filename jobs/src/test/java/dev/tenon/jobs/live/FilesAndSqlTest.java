package dev.tenon.jobs.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.Workdir;
import dev.tenon.jobs.recovery.StartOptions;
import dev.tenon.schemas.UserException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilesAndSqlTest {
  private static final String ORDERS =
      """
      tables:
        orders: {kafka: "${N}.orders", columns: {id: INT, ric: STRING, quantity: INT}, key: id}
      """;

  @TempDir Path folder;

  @Test
  void aFileJoinsAChangingTableAndALogAndServesAViewThatIsAddedLater() throws Exception {
    new Workdir(folder).with("names.csv", "ric,name,lot\nA,Alpha,010\nB,Beta,5\nC,Gone,1\n");
    String yaml =
        ORDERS
            + """
          names: {file: names.csv, where: name <> 'Gone'}
          fills: {kafka: "${N}.fills", columns: {ric: STRING}}
          named: {join: {left: orders, right: names, on: ric, how: left}, select: [id, name]}
          log: {join: {left: fills, right: names, on: ric}}
          later: {join: {left: orders, right: names, on: ric}, select: [id, lot]}
        outputs:
          named: {kafka: "${N}.named"}
          log: {kafka: "${N}.log"}
        """;
    try (Desk desk = new Desk(folder)) {
      desk.send("orders", "1|{'id':1,'ric':'A'}", "2|{'id':2,'ric':'C'}");
      desk.send("fills", "x|{'ric':'B'}", "x|{'ric':'C'}");
      desk.define(yaml);
      desk.start();
      desk.awaitValues("named", "{'id':1,'name':'Alpha'}", "{'id':2,'name':null}");
      desk.awaitValues("log", "{'ric':'B','name':'Beta','lot':'5'}");
      desk.stop();

      desk.define(yaml + "  later: {kafka: \"${N}.later\"}\n");
      desk.start(3, StartOptions.RESUME);
      desk.send("orders", "2|{'id':2,'ric':'B'}");
      desk.awaitRows("later", "{'id':1,'lot':'010'}", "{'id':2,'lot':'5'}");
      desk.awaitValues(
          "named", "{'id':1,'name':'Alpha'}", "{'id':2,'name':null}", "{'id':2,'name':'Beta'}");
      desk.stop();

      new Workdir(folder).with("names.csv", "ric,name,lot\nA,Other,010\n");
      desk.start();
      desk.send("fills", "x|{'ric':'A'}");
      desk.awaitRows("named", "{'id':1,'name':'Other'}", "{'id':2,'name':null}");
      desk.awaitRows("later", "{'id':1,'lot':'010'}");
      desk.awaitValues(
          "log", "{'ric':'B','name':'Beta','lot':'5'}", "{'ric':'A','name':'Other','lot':'010'}");
    }
  }

  @Test
  void aLogIsJoinedAsOfAFile() throws Exception {
    new Workdir(folder).with("rates.csv", "ts,rate\n2024-01-03,3\n2024-01-01,1\n");
    try (Desk desk = new Desk(folder)) {
      desk.send("trades", "a|{'ts':'2024-01-02T00:00:00'}", "a|{'ts':'2024-01-04T00:00:00'}");
      desk.define(
          """
          idle-after: 100ms
          tables:
            rates: {file: rates.csv, time: ts}
            trades: {kafka: "${N}.trades", columns: {ts: TIMESTAMP(3)}, time: ts, lateness: 100ms}
            rated: {asof: {left: trades, right: rates, on: ts}}
          outputs:
            rated: {kafka: "${N}.rated"}
          """);
      desk.start();

      desk.awaitValues(
          "rated",
          "{'ts':'2024-01-02T00:00:00','rate':1}",
          "{'ts':'2024-01-04T00:00:00','rate':3}");
    }
  }

  @Test
  void whereDeletesARowThatStopsMatchingAndAFailingRowIsAReject() throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send(
          "orders",
          "1|{'id':1,'quantity':20}",
          "2|{'id':2,'quantity':1}",
          "3|{'id':3,'quantity':10}");
      desk.define(
          ORDERS.replace(
                  "key: id}",
                  "key: id, where: quantity > 5, select: [id, 100 / (quantity - 10) AS x]}")
              + "outputs: {orders: {kafka: \"${N}.large\"}}\n");
      desk.start();
      desk.awaitRows("large", "{'id':1,'x':10}");

      desk.send("orders", "1|{'id':1,'quantity':2}");
      desk.await(
          () ->
              assertThat(desk.records("large"))
                  .containsExactly("{'id':1}|{'id':1,'x':10}", "{'id':1}|"));
      desk.await(
          () ->
              assertThat(desk.values("rejects"))
                  .singleElement()
                  .asString()
                  .contains("quantity is"));
    }
  }

  @Test
  void aQueryWithAKeyIsAChangingTableThatOutlivesARestart() throws Exception {
    String totals =
        ORDERS
            + """
          totals: {sql: "SELECT ric, SUM(quantity) AS total FROM orders GROUP BY ric", key: ric}
        outputs: {totals: {kafka: "${N}.totals"}}
        """;
    try (Desk desk = new Desk(folder)) {
      desk.send(
          "orders",
          "1|{'id':1,'ric':'A','quantity':2}",
          "2|{'id':2,'ric':'A','quantity':3}",
          "3|{'id':3,'ric':'B','quantity':4}");
      desk.define(totals.replace(", key: ric", ""));
      assertThatThrownBy(desk::start)
          .isInstanceOf(UserException.class)
          .hasMessageContaining("key:");

      desk.define(totals);
      desk.start();
      desk.awaitRows("totals", "{'ric':'A','total':5}", "{'ric':'B','total':4}");
      desk.stop();
      desk.send("orders", "3|", "1|{'id':1,'ric':'A','quantity':10}");
      desk.start(3, StartOptions.RESUME);
      desk.awaitRows("totals", "{'ric':'A','total':13}");
    }
  }

  @Test
  void aViewOfAFileWithAKeyHasItsNewestRowsThatMatch() throws Exception {
    new Workdir(folder)
        .with(
            "lots.csv",
            "ric,since,lot\nA,2024-01-02,2\nA,2024-01-01,1\nB,2024-01-01,5\nB,2024-01-02,0\n");
    try (Desk desk = new Desk(folder)) {
      desk.send("orders", "1|{'id':1,'ric':'A'}", "2|{'id':2,'ric':'B'}");
      desk.define(
          ORDERS
              + """
          lots: {file: lots.csv, key: ric, time: since, where: lot > 0}
          view: {join: {left: orders, right: lots, on: ric, how: left}, select: [id, lot]}
        """
              + Desk.VIEW_OUT);
      desk.start();

      desk.awaitValues("view", "{'id':1,'lot':2}", "{'id':2,'lot':null}");
    }
  }

  @Test
  void aViewOfAFileResumesWithConflationAdded() throws Exception {
    new Workdir(folder).with("names.csv", "ric,name\nA,Alpha\nB,Beta\n");
    String yaml =
        ORDERS
            + """
          names: {file: names.csv, key: ric}
          view: {join: {left: orders, right: names, on: ric%s}, select: [id, name]}
        """
            + Desk.VIEW_OUT;
    try (Desk desk = new Desk(folder)) {
      desk.send("orders", "1|{'id':1,'ric':'A'}");
      desk.define(yaml.formatted(""));
      desk.start();
      desk.awaitValues("view", "{'id':1,'name':'Alpha'}");
      desk.stop();

      desk.define(yaml.formatted(", conflate: 50ms"));
      desk.start();
      desk.send("orders", "1|{'id':1,'ric':'B'}");

      desk.awaitValues("view", "{'id':1,'name':'Alpha'}", "{'id':1,'name':'Beta'}");
    }
  }

  @Test
  void aQueryHasTheEventTimeOfALog() throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send(
          "ticks",
          "a|{'ts':'2024-01-02T09:00:01'}",
          "a|{'ts':'2024-01-02T09:00:59'}",
          "a|{'ts':'2024-01-02T09:05:00'}");
      desk.define(
          """
          idle-after: 100ms
          tables:
            ticks: {kafka: "${N}.ticks", columns: {ts: TIMESTAMP(3)}, time: ts, lateness: 100ms}
            counts:
              sql: |
                SELECT window_start, COUNT(*) AS n FROM TUMBLE(TABLE ticks, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
                GROUP BY window_start, window_end
          outputs:
            counts: {kafka: "${N}.counts"}
          """);
      desk.start();

      desk.awaitValues("counts", "{'window_start':'2024-01-02T09:00:00','n':2}");
    }
  }

  @Test
  void aViewWaitsForTheQueriesThatItJoins() throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send("orders", "1|{'id':1,'ric':'A','quantity':2}", "2|{'id':2,'ric':'A','quantity':3}");
      desk.send(
          IntStream.range(0, 5000)
              .mapToObj(
                  i -> desk.record("fills", null, null, "x|{'ts':'2024-01-02T09:00:00','ric':'A'}"))
              .toList());
      desk.define(
          ORDERS
              + """
                fills: {kafka: "${N}.fills", columns: {ts: TIMESTAMP(3), ric: STRING}, time: ts}
                totals: {sql: "SELECT ric, SUM(quantity) AS total FROM orders GROUP BY ric", key: ric}
                counts: {sql: "SELECT ric, COUNT(*) AS n FROM fills GROUP BY ric", key: ric}
                view: {join: {left: totals, right: counts, on: ric, how: left}}
              """
              + Desk.VIEW_OUT);
      desk.start();

      desk.awaitValues("view", "{'ric':'A','total':5,'n':5000}");
    }
  }

  @Test
  void aRowThatAQueryCannotTakeIsAReject() throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send(
          "fills",
          "x|{'ts':'2024-01-02T09:00:00','ric':'A','size':0}",
          "x|{'ts':null,'ric':'A','size':1}",
          "x|{'ts':'2024-01-02T09:00:00','ric':null,'size':2}",
          "x|{'ts':'2024-01-02T09:00:00','ric':'A','size':3}");
      desk.send("legs", "{'id':1,'leg':null}|{'id':1}", "{'id':2,'leg':1}|{'id':2,'leg':1}");
      desk.define(
          """
          tables:
            fills: {kafka: "${N}.fills", columns: {ts: TIMESTAMP(3), ric: STRING, size: INT}, time: ts}
            legs: {kafka: "${N}.legs", columns: {id: INT, leg: INT}, key: [id, leg]}
            parts: {sql: "SELECT ric, SUM(12 / size) AS part FROM fills GROUP BY ric", key: ric}
            last: {sql: "SELECT id, MAX(leg) AS leg FROM legs GROUP BY id", key: id}
          outputs:
            parts: {kafka: "${N}.parts"}
            last: {kafka: "${N}.last"}
          """);
      desk.start();

      desk.awaitRows("parts", "{'ric':'A','part':4}", "{'ric':null,'part':6}");
      desk.awaitRows("last", "{'id':2,'leg':1}");
      desk.await(() -> assertThat(desk.values("rejects")).hasSize(3));
      assertThat(String.join("\n", desk.values("rejects")))
          .contains("by zero", "without its time", "without its whole key");
    }
  }
}

package dev.tenon.jobs.sql.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.live.Desk;
import dev.tenon.jobs.recovery.StartOptions;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveQueryTest {
  @TempDir Path folder;

  @Test
  void onlyTotalsThatExistedGoOutAndANanLeavesWithItsRow() throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send("orders", order(1, 2_000_000_000, "0.5"), order(2, 2_000_000_000, "0.25"));
      desk.define(
          """
          tables:
            orders: {kafka: "${N}.orders", columns: {id: INT, qty: INT, px: DOUBLE}, key: id}
            totals: {sql: "SELECT 1 AS k, SUM(qty) AS qty, SUM(px) AS px FROM orders", key: k}
          outputs: {totals: {kafka: "${N}.totals"}}
          """);
      desk.start();
      desk.awaitValues("totals", "{'k':1,'qty':4000000000,'px':0.75}");
      desk.send("orders", order(1, 2_000_000_000, "'NaN'"));
      desk.awaitRows("totals", "{'k':1,'qty':4000000000,'px':'NaN'}");
      desk.crash();
      desk.start(3, StartOptions.RESUME);
      desk.send(
          "orders",
          IntStream.rangeClosed(0, 2000)
              .mapToObj(i -> order(1, 2_000_000_000, "1e" + (100 - i / 20)))
              .toArray(String[]::new));

      desk.awaitRows("totals", "{'k':1,'qty':4000000000,'px':1.25}");
      assertThat(desk.values("totals")).allMatch(row -> row.contains("'qty':4000000000"));
    }
  }

  private static String order(int id, int quantity, String price) {
    return "%d|{'id':%d,'qty':%d,'px':%s}".formatted(id, id, quantity, price);
  }

  @Test
  void aFailureInAnAggregateAJoinOrAnExpressionIsARejectAndLeavesNoStaleRow() throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send("t", "1|{'id':1,'tag':'a','n':2}");
      desk.define(
          """
          tables:
            t: {kafka: "${N}.t", columns: {id: INT, tag: STRING, n: BIGINT}, key: id}
            tags: {sql: "SELECT 1 AS k, MAX(id) AS top, LISTAGG(tag) AS tags, COUNT(DISTINCT id) AS kinds, JSON_OBJECTAGG(tag VALUE id) AS ids, COUNT(*) AS n FROM t", key: k}
            pairs: {sql: "SELECT a.id AS a, b.id AS b FROM t a JOIN t b ON a.tag = b.tag AND a.id / b.n = 0", key: [a, b]}
            shares: {sql: "SELECT id, 6 / n AS part FROM t", key: id}
            sums: {sql: "SELECT tag, SUM(n) AS n FROM t GROUP BY tag", key: tag}
          outputs:
            tags: {kafka: "${N}.tags"}
            pairs: {kafka: "${N}.pairs"}
            shares: {kafka: "${N}.shares"}
            sums: {kafka: "${N}.sums"}
          """);
      desk.start();
      desk.awaitRows("shares", "{'id':1,'part':3}");
      desk.send("t", "2|{'id':2,'tag':'a','n':" + Long.MAX_VALUE + "}");
      desk.awaitRows("sums", "{'tag':'a','n':null}");
      desk.await(() -> assertThat(rejects(desk)).contains("an aggregate of the query fails"));
      desk.send("t", "2|", "1|{'id':1,'tag':'a','n':0}", "3|{'id':3,'n':6}");

      desk.awaitRows("sums", "{'tag':'a','n':0}", "{'tag':null,'n':6}");
      desk.awaitRows("shares", "{'id':3,'part':1}");
      desk.awaitRows("pairs");
      desk.awaitRows("tags", "{'k':1,'top':1,'tags':'a','kinds':1,'ids':'{\\'a\\':1}','n':1}");
      desk.await(
          () ->
              assertThat(rejects(desk))
                  .contains(
                      "does not fit BIGINT",
                      "join condition fails",
                      "fails on this row: / by zero"));
    }
  }

  @Test
  void aRowThatComesTooLateForItsWindowsIsARejectAndAnAsOfJoinCanFollow() throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.create(1, "ticks", "marks");
      desk.send("ticks", tick("00:01", 1), tick("01:10", 2));
      desk.send("marks", tick("00:00", 7));
      desk.define(
          """
          idle-after: 200ms
          tables:
            ticks: {kafka: "${N}.ticks", columns: {ts: TIMESTAMP(3), id: INT}, time: ts}
            marks: {kafka: "${N}.marks", columns: {ts: TIMESTAMP(3), id: INT}, time: ts}
            bars:
              sql: |
                SELECT window_start AS ts, SUM(id) AS ids
                FROM TUMBLE(TABLE ticks, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end
              time: ts
            marked: {asof: {left: bars, right: marks, on: ts}, select: [ids, id]}
            hops:
              sql: |
                SELECT SUM(id) AS ids
                FROM HOP(TABLE ticks, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '2' MINUTE) GROUP BY window_start, window_end
            running: {sql: "SELECT SUM(id) OVER (ORDER BY ts) AS ids FROM ticks"}
          outputs:
            marked: {kafka: "${N}.marked"}
            hops: {kafka: "${N}.hops"}
            running: {kafka: "${N}.running"}
          """);
      desk.start();
      desk.awaitValues("marked", "{'ids':1,'id':7}");
      desk.awaitValues("running", "{'ids':1}", "{'ids':3}");
      desk.awaitValues("hops", "{'ids':1}");
      desk.send("ticks", tick("00:30", 4), tick("02:10", 8));

      desk.awaitValues("marked", "{'ids':1,'id':7}", "{'ids':2,'id':7}");
      desk.awaitValues("hops", "{'ids':1}", "{'ids':7}");
      desk.await(
          () ->
              assertThat(desk.values("rejects"))
                  .hasSize(3)
                  .allMatch(reject -> reject.contains("late: ")));
      assertThat(rejects(desk)).contains("'bars'", "'hops'", "'running'");
    }
  }

  @Test
  void aLeftIntervalJoinSendsAnUnmatchedRowThoughTheTopicsFallQuiet() throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.create(1, "orders", "fills");
      desk.send("orders", tick("00:01", 1), tick("00:02", 2));
      desk.send("fills", tick("00:02", 1));
      desk.define(
          """
          idle-after: 500ms
          tables:
            orders: {kafka: "${N}.orders", columns: {ts: TIMESTAMP(3), id: INT}, time: ts}
            fills: {kafka: "${N}.fills", columns: {ts: TIMESTAMP(3), id: INT}, time: ts}
            matched:
              sql: |
                SELECT o.id, f.id AS fill FROM orders o LEFT JOIN fills f
                ON o.id = f.id AND f.ts BETWEEN o.ts AND o.ts + INTERVAL '2' SECOND
          outputs: {matched: {kafka: "${N}.matched"}}
          """);
      desk.start();
      desk.awaitValues("matched", "{'id':1,'fill':1}", "{'id':2,'fill':null}");
      desk.stop();
      desk.send("orders", tick("00:09", 3));
      desk.send("fills", tick("00:03", 2), tick("00:09", 3));
      desk.start(3, StartOptions.RESUME);

      desk.awaitValues("matched", "{'id':1,'fill':1}", "{'id':2,'fill':null}", "{'id':3,'fill':3}");
      desk.await(
          () -> assertThat(desk.values("rejects")).singleElement().asString().contains("may lack"));
    }
  }

  private static String tick(String minuteAndSecond, int id) {
    return "k|{'ts':'2024-01-02T09:%s','id':%d}".formatted(minuteAndSecond, id);
  }

  private static String rejects(Desk desk) {
    return String.join("\n", desk.values("rejects"));
  }
}

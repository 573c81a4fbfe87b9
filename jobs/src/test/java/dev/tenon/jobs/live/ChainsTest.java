package dev.tenon.jobs.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import dev.tenon.jobs.recovery.StartOptions;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Steps that feed each other, through a kill and at another parallelism. */
class ChainsTest {
  @TempDir Path folder;

  @Test
  void queriesFilterAndJoinAViewAndAFile() throws Exception {
    new Workdir(folder).with("names.csv", "ric,name\nA,Alpha\nB,Beta\n");
    try (Desk desk = new Desk(folder)) {
      desk.send("prices", "A|{'ric':'A','bid':10}", "B|{'ric':'B','bid':20}");
      desk.send("orders", "1|{'id':1,'ric':'A'}", "2|{'id':2,'ric':'B'}", "3|{'id':3,'ric':'B'}");
      desk.send(
          "session-commands",
          "s|{'op':'join','join':'j','right':'named','on':['id'],'key':['id']}",
          "s|{'op':'put','join':'j','row':{'id':1}}");
      desk.define(
          Desk.PRICES_AND_ORDERS
              + """
                names: {file: names.csv}
                dear: {sql: "SELECT id, bid FROM `view` WHERE bid > 15", key: id}
                named: {sql: "SELECT o.id, n.name FROM orders o JOIN names n ON o.ric = n.ric", key: id}
              outputs:
                dear: {kafka: "${N}.dear"}
              sessions: {joinable: named}
              """);
      desk.start();
      desk.awaitRows("dear", "{'id':2,'bid':20}", "{'id':3,'bid':20}");
      desk.awaitValues("session-rows", "{'id':1,'name':'Alpha'}");
      desk.crash();

      desk.send("prices", "A|{'ric':'A','bid':16}");
      desk.send("orders", "2|{'id':2,'ric':'C'}", "3|");
      desk.send("session-commands", "s|{'op':'put','join':'j','row':{'id':9}}");
      desk.start(3, StartOptions.RESUME);
      desk.awaitRows("dear", "{'id':1,'bid':16}");
      desk.awaitValues("session-rows", "{'id':1,'name':'Alpha'}", "{'id':9,'name':null}");
    }
  }

  @Test
  void timePassesThroughALogJoinTwoAsOfJoinsAndAResampling() throws Exception {
    new Workdir(folder).with("rates.csv", "ts,rate\n2024-01-01,2\n2024-02-01,3\n");
    try (Desk desk = new Desk(folder)) {
      desk.send("prices", "A|{'ric':'A','bid':10}");
      desk.send("quotes", "A|{'ts':'2024-01-02T09:00:00.600','ric':'A','ask':5}");
      desk.send("trades", "A|{'ts':'2024-01-02T09:00:00.500','ric':'A'}");
      desk.define(
          """
          idle-after: 200ms
          tables:
            prices: {kafka: "${N}.prices", columns: {ric: STRING, bid: INT}, key: ric}
            trades: {kafka: "${N}.trades", columns: {ts: TIMESTAMP(3), ric: STRING}, time: ts, lateness: 100ms, start: earliest}
            quotes: {kafka: "${N}.quotes", columns: {ts: TIMESTAMP(3), ric: STRING, ask: INT}, time: ts, lateness: 100ms}
            rates: {file: rates.csv}
            valued: {join: {left: trades, right: prices, on: ric}}
            quoted: {asof: {left: valued, right: quotes, on: ts, by: ric, direction: forward, tolerance: 200ms}}
            rated: {asof: {left: quoted, right: rates, on: ts}}
            bars: {resample: {from: rated, on: ts, every: 1s, aggregate: {bid: sum(bid), ask: sum(ask), rate: sum(rate)}}}
          outputs:
            bars: {kafka: "${N}.bars"}
          """);
      desk.start();
      String first = "{'ts':'2024-01-02T09:00:00','bid':10,'ask':5,'rate':2}";
      desk.awaitValues("bars", first);
      desk.crash();

      desk.send("quotes", "A|{'ts':'2024-01-02T09:01:00.100','ric':'A','ask':7}");
      desk.send(
          "trades",
          "A|{'ts':'2024-01-02T09:01:00','ric':'A'}",
          "A|{'ts':'2024-01-02T09:01:00.900','ric':'A'}");
      desk.start(3, StartOptions.RESUME);
      desk.awaitValues("bars", first, "{'ts':'2024-01-02T09:01:00','bid':20,'ask':7,'rate':4}");
      assertThat(desk.values("rejects")).isEmpty();
    }
  }

  @Test
  void aWindowOverAFileAndALogClosesWithTheLogsTime() throws Exception {
    new Workdir(folder).with("old.csv", "ts,size\n2024-01-02T09:00:05,1\n");
    try (Desk desk = new Desk(folder)) {
      desk.send(
          "ticks",
          "a|{'ts':'2024-01-02T09:00:01','size':2}",
          "a|{'ts':'2024-01-02T09:05:00','size':4}");
      desk.define(
          """
          idle-after: 100ms
          tables:
            old: {file: old.csv, time: ts, type: {ts: TIMESTAMP(3), size: INT}}
            ticks: {kafka: "${N}.ticks", columns: {ts: TIMESTAMP(3), size: INT}, time: ts, lateness: 100ms}
            sums:
              key: window_start
              sql: |
                WITH tape AS (SELECT ts, size FROM `old` UNION ALL SELECT ts, size FROM ticks)
                SELECT window_start, SUM(size) AS n FROM TUMBLE(TABLE tape, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
                GROUP BY window_start, window_end
          outputs:
            sums: {kafka: "${N}.sums"}
          """);
      desk.start();
      desk.awaitValues("sums", "{'window_start':'2024-01-02T09:00:00','n':3}");
      desk.checkpoint();

      desk.send(
          "ticks",
          "a|{'ts':'2024-01-02T09:05:30','size':8}",
          "a|{'ts':'2024-01-02T09:07:00','size':0}");
      desk.awaitValues(
          "sums",
          "{'window_start':'2024-01-02T09:00:00','n':3}",
          "{'window_start':'2024-01-02T09:05:00','n':12}");
    }
  }
}

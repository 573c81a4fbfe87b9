package dev.tenon.jobs.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import dev.tenon.jobs.plan.Explanation;
import dev.tenon.jobs.recovery.StartOptions;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What one step hands to the next: time, the end of the load, and history. */
class SeamsTest {
  @TempDir Path folder;

  @Test
  void theLaterRowsOfAFileDoNotMakeALogLate() throws Exception {
    new Workdir(folder).with("rates.csv", "ts,rate\n2024-01-03,3\n2024-01-01,1\n2024-01-09,9\n");
    try (Desk desk = new Desk(folder)) {
      desk.send("trades", "a|{'ts':'2024-01-02T00:00:00'}");
      desk.define(
          """
          idle-after: 100ms
          tables:
            rates: {file: rates.csv}
            trades: {kafka: "${N}.trades", columns: {ts: TIMESTAMP(3)}, time: ts, lateness: 100ms}
            rated: {asof: {left: trades, right: rates, on: ts}}
          outputs:
            rated: {kafka: "${N}.rated"}
          """);
      assertThat(Explanation.of(desk.pipeline(), desk.terminal()).schema("rated").names())
          .containsExactly("ts", "rate");
      desk.start();
      desk.awaitValues("rated", "{'ts':'2024-01-02T00:00:00','rate':1}");
      desk.checkpoint();

      desk.send("trades", "a|{'ts':'2024-01-04T00:00:00'}");
      desk.await(
          () ->
              assertThat(desk.values("rated").size() + desk.values("rejects").size()).isEqualTo(2));
      assertThat(desk.values("rated")).contains("{'ts':'2024-01-04T00:00:00','rate':3}");
    }
  }

  @Test
  void aFileIsAppendedToALogOnceAtAnyParallelism() throws Exception {
    new Workdir(folder).with("old.csv", "ric,size\nA,1\nA,2\nB,3\n");
    try (Desk desk = new Desk(folder)) {
      desk.send("fills", "x|{'ric':'A','size':4}");
      desk.send("prices", "A|{'ric':'A','bid':1}");
      desk.define(
          Desk.PRICES_AND_ORDERS
              + """
                old: {file: old.csv}
                fills: {kafka: "${N}.fills", columns: {ric: STRING, size: INT}, start: earliest}
                both: {concat: {inputs: [old, fills]}}
                valued: {join: {left: both, right: prices, on: ric}, select: [size]}
              outputs:
                valued: {kafka: "${N}.valued"}
              """);
      desk.start(3, StartOptions.RESUME);

      desk.awaitValues("valued", "{'size':1}", "{'size':2}", "{'size':4}");
    }
  }

  @Test
  void anIdleTopicOnALocalClockFollowsTheSameInstant() throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send("quotes", "a|{'ts':'2024-01-02T10:00:00','bid':1}");
      desk.send("trades", "a|{'ts':'2024-01-02T14:59:59Z'}");
      desk.define(
          """
          idle-after: 100ms
          tables:
            quotes: {kafka: "${N}.quotes", columns: {ts: TIMESTAMP(3), bid: INT}, time: ts, lateness: 100ms}
            trades: {kafka: "${N}.trades", columns: {ts: TIMESTAMP_LTZ(3)}, time: ts, lateness: 100ms}
            next: {asof: {left: trades, right: quotes, on: ts, direction: forward, tolerance: 1s, timezone: America/New_York}, select: [bid]}
          outputs:
            next: {kafka: "${N}.next"}
          """);
      desk.start();
      desk.awaitValues("next", "{'bid':1}");
      desk.checkpoint();

      desk.send("quotes", "a|{'ts':'2024-01-02T10:05:00','bid':2}");
      desk.send("trades", "a|{'ts':'2024-01-02T15:05:00Z'}");
      desk.await(
          () ->
              assertThat(desk.values("next").size() + desk.values("rejects").size())
                  .isGreaterThan(1));
      assertThat(desk.values("next")).containsExactlyInAnyOrder("{'bid':1}", "{'bid':2}");
    }
  }

  @Test
  void historyForAnAddedOutputIsNotRejectedAgain() throws Exception {
    String yaml =
        """
        tables:
          fills: {kafka: "${N}.fills", columns: {size: INT}, select: [12 / size AS part]}
        outputs:
          fills: {kafka: "${N}.parts"}
        """;
    try (Desk desk = new Desk(folder)) {
      desk.send("fills", "x|{'size':0}", "x|{'size':4}");
      desk.define(yaml);
      desk.start();
      desk.awaitValues("parts", "{'part':3}");
      desk.stop();

      desk.define(
          yaml.replace("outputs:", "  copy: {concat: {inputs: [fills]}}\noutputs:")
              + "  copy: {kafka: \"${N}.copy\"}\n");
      desk.start();
      desk.awaitValues("copy", "{'part':3}");
      desk.stop();
      assertThat(desk.values("rejects")).hasSize(1);
    }
  }

  @Test
  void aRowThatAViewRefusesTakesItsOlderVersionAlong() throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send("orders", "1|{'id':1,'due':'2024-03-30T01:30:00'}");
      desk.define(
          """
          tables:
            orders: {kafka: "${N}.orders", columns: {id: INT, due: TIMESTAMP(3)}, key: id}
            auctions: {kafka: "${N}.auctions", columns: {at: TIMESTAMP_LTZ(3)}, key: at}
            view: {join: {left: orders, right: auctions, left-on: due, right-on: at, how: left, timezone: Europe/London}}
          """
              + Desk.VIEW_OUT);
      desk.start();
      desk.awaitRows("view", "{'id':1,'due':'2024-03-30T01:30:00','at':null}");

      desk.send("orders", "1|{'id':1,'due':'2024-03-31T01:30:00'}");
      desk.awaitRows("view");
      desk.await(
          () ->
              assertThat(desk.values("rejects"))
                  .singleElement()
                  .asString()
                  .contains("does not occur"));
    }
  }
}

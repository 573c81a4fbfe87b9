package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.recovery.StartOptions;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveConcatTest {
  private static final String VENUES =
      """
        lse: {kafka: "${N}.lse", format: json, columns: {ts: TIMESTAMP(3), ric: STRING, size: INT}, time: ts, start: earliest}
        otc: {kafka: "${N}.otc", format: json, columns: {ric: STRING, size: BIGINT, ts: TIMESTAMP(3), desk: STRING}, time: ts, start: earliest}
        both: {concat: {inputs: [lse, otc], source-column: venue}}
        daily: {resample: {from: both, on: ts, every: 1d, aggregate: {size: sum(size)}}}
        valued: {join: {left: both, right: prices, on: ric}}
      outputs:
        daily: {kafka: "${N}.daily", format: json}
      """;

  @Test
  void aDistinctConcatAndAMergeGoOnAfterACrash(@TempDir Path folder) throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send("a", "1|{'id':1,'x':1}", "2|{'id':2,'x':2}");
      desk.send("b", "1|{'id':1,'x':1}");
      desk.send("c", "3|{'id':3,'y':3}");
      String pipeline =
          """
          tables:
            a: {kafka: "${N}.a", columns: {id: INT, x: INT}, key: id}
            b: {kafka: "${N}.b", columns: {id: INT, x: INT}, key: id}
            c: {kafka: "${N}.c", columns: {id: INT, y: INT}, key: id}
            wide: {merge: {inputs: [a, b, c], on: id}}
            log_a: {kafka: "${N}.a", columns: {id: INT, x: INT}}
            log_b: {kafka: "${N}.b", columns: {id: INT, x: INT}}
            once: {concat: {inputs: [log_a, log_b], distinct: true}}
          outputs:
            once: {kafka: "${N}.once"}
            wide: [{kafka: "${N}.wide"}%s]
          """;
      desk.define(pipeline.formatted(""));
      desk.start();
      desk.awaitValues(
          "wide",
          "{'id':1,'x_a':1,'x_b':1,'y':null}",
          "{'id':2,'x_a':2,'x_b':null,'y':null}",
          "{'id':3,'x_a':null,'x_b':null,'y':3}");
      desk.awaitValues("once", "{'id':1,'x':1}", "{'id':2,'x':2}");
      desk.crash();

      desk.send("b", "2|{'id':2,'x':2}", "1|{'id':1,'x':5}");
      desk.define(pipeline.formatted(", {kafka: \"${N}.added\"}"));
      desk.start(3, StartOptions.RESUME);
      for (String topic : List.of("wide", "added")) {
        desk.awaitRows(
            topic,
            "{'id':1,'x_a':1,'x_b':5,'y':null}",
            "{'id':2,'x_a':2,'x_b':2,'y':null}",
            "{'id':3,'x_a':null,'x_b':null,'y':3}");
      }
      desk.awaitValues("once", "{'id':1,'x':1}", "{'id':2,'x':2}", "{'id':1,'x':5}");
    }
  }

  @Test
  void logsAreAppendedWithTheirTimeAndTheirHistory(@TempDir Path folder) throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send("prices", "A|{'ric':'A','bid':1}");
      desk.send("lse", "|{'ts':'2024-01-02T09:00:00','ric':'A','size':1}");
      desk.send(
          "otc",
          "|{'ts':'2024-01-02T10:00:00','ric':'A','size':2,'desk':'x'}",
          "|{'ts':'2024-01-03T10:00:00','ric':'B','size':4}");
      desk.define("idle-after: 200ms\n" + PRICES_AND_ORDERS + VENUES);
      desk.start();
      desk.awaitValues("daily", "{'ts':'2024-01-02T00:00:00','size':3}");
      desk.stop();

      desk.define(
          "idle-after: 200ms\n"
              + PRICES_AND_ORDERS
              + VENUES
              + "  valued: {kafka: \"${N}.valued\", format: json}\n");
      desk.start();
      desk.awaitValues(
          "valued",
          "{'ts':'2024-01-02T09:00:00','ric':'A','size':1,'desk':null,'venue':'lse','bid':1}",
          "{'ts':'2024-01-02T10:00:00','ric':'A','size':2,'desk':'x','venue':'otc','bid':1}");
      assertThat(desk.values("daily")).hasSize(1);
      assertThat(desk.values("rejects")).isEmpty();
    }
  }
}

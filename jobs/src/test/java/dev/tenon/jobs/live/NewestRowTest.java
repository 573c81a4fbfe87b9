package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICED_OUT;
import static dev.tenon.jobs.live.Desk.TRADES_AND_QUOTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Records that do not simply replace their key's row: live, in a batch and in {@code watch}. */
class NewestRowTest {
  private static final String TO_CSV = "outputs:\n  %s: {file: \"-\"}\n";

  private final Desk desk;
  private final Workdir shell;

  NewestRowTest(@TempDir Path folder) {
    desk = new Desk(folder);
    shell = new Workdir(folder);
  }

  @AfterEach
  void close() throws IOException {
    desk.close();
  }

  @Test
  void anOlderRecordIsIgnoredUntilADeleteButIsAVersionForAnAsOfJoin() throws Exception {
    String tables =
        "idle-after: 100ms\ntables:\n"
            + TRADES_AND_QUOTES.replace("bid: INT},", "bid: INT}, key: ric, where: bid > 0,");
    String output = "  quotes: {kafka: \"${N}.%s\", format: json}\n";
    String[] rows = {quote("A", "05.050", 5), quote("B", "05.020", 2)};
    desk.send(
        "quotes",
        "A|" + rows[0],
        "A|" + quote("A", "05.010", 1),
        "A|{'ric':'A','bid':9}",
        "B|" + quote("B", "05.040", 4),
        "B|",
        "B|" + rows[1]);
    desk.send("trades", "A|{'ts':'2024-01-02T09:00:05.030','ric':'A','id':1}");
    desk.define(tables + "outputs:\n" + PRICED_OUT + output.formatted("current"));

    desk.start();
    desk.awaitRows("current", rows);
    desk.awaitValues("priced", "{'ts':'2024-01-02T09:00:05.030','ric':'A','id':1,'bid':1}");

    desk.stop();
    desk.send("quotes", "A|" + quote("A", "05.045", 3));
    desk.define(
        tables
            + "  copy: {join: {left: quotes, right: quotes, on: ric, how: semi}}\noutputs:\n"
            + PRICED_OUT
            + output.formatted("current")
            + output.formatted("added").replace("quotes", "copy"));
    desk.start();
    desk.awaitRows("added", rows);
    desk.awaitRows("current", rows);

    String csv = "ts,ric,bid\n2024-01-02T09:00:05.050,A,5\n2024-01-02T09:00:05.020,B,2\n";
    desk.define(
        tables.replace("time: ts", "time: ts, as-of: 2999-01-01") + TO_CSV.formatted("quotes"));
    assertThat(shell.output("run pipeline.yaml")).isEqualTo(csv);
    assertThat(shell.output("watch pipeline.yaml quotes --once")).isEqualTo(csv);
  }

  @Test
  void aValueThatDebeziumLeavesOutStays() throws Exception {
    String table =
        "tables:\n  docs: {kafka: \"${N}.docs\", format: debezium-json, columns: {id: INT, doc: STRING, qty: INT}, key: id}\n";
    String update =
        "%1$d|{'op':'u','after':{'id':%1$d,'doc':'__debezium_unavailable_value','qty':%2$d}}";
    desk.send("docs", "1|{'op':'c','after':{'id':1,'doc':'long','qty':1}}", update.formatted(1, 2));
    desk.define(table.replace("key: id", "key: id, as-of: 2999-01-01") + TO_CSV.formatted("docs"));
    assertThat(shell.output("run pipeline.yaml")).isEqualTo("id,doc,qty\n1,long,2\n");

    desk.define(table + "outputs:\n  docs: {kafka: \"${N}.out\", format: json}\n");
    desk.start();
    desk.awaitRows("out", "{'id':1,'doc':'long','qty':2}");
    desk.stop();
    desk.send("docs", update.formatted(1, 3), update.formatted(2, 3));
    desk.start();

    desk.awaitRows("out", "{'id':1,'doc':'long','qty':3}");
    desk.await(
        () ->
            assertThat(desk.values("rejects"))
                .singleElement()
                .asString()
                .contains("no earlier row"));
  }

  private static String quote(String ric, String second, int bid) {
    return "{'ts':'2024-01-02T09:00:%s','ric':'%s','bid':%d}".formatted(second, ric, bid);
  }
}

package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICED_OUT;
import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static dev.tenon.jobs.live.Desk.TRADES_AND_QUOTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventTimeTest {
  private static final String AS_OF =
      "idle-after: 300ms\ntables:\n" + TRADES_AND_QUOTES + "outputs:\n" + PRICED_OUT;

  private final Desk desk;

  EventTimeTest(@TempDir Path folder) {
    desk = new Desk(folder);
  }

  @AfterEach
  void close() throws IOException {
    desk.close();
  }

  @Test
  void replayingADenseAndASparseTopicGivesTheBatchAnswer() throws Exception {
    desk.create(2, "quotes");
    desk.create(3, "trades");
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    LocalDateTime midnight = LocalDateTime.of(2024, 1, 2, 0, 0);
    for (int i = 0; i < 3 * 86_400; i++) {
      String time = DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(midnight.plusSeconds(i / 3));
      String ric = "R" + i % 3;
      records.add(
          desk.record(
              "quotes",
              i % 3 % 2,
              null,
              ric + "|{'ts':'" + time + "','ric':'" + ric + "','bid':" + i + "}"));
      if (i % 1000 == 0) {
        records.add(
            desk.record(
                "trades",
                i % 2,
                null,
                "%s|{'ts':'%s','ric':'%s','id':%d}".formatted(ric, time, ric, i)));
        expected.add("{'ts':'%s','ric':'%s','id':%d,'bid':%d}".formatted(time, ric, i, i));
      }
    }
    desk.send(records);
    desk.define(AS_OF);
    desk.start();

    desk.awaitValues("priced", expected.toArray(String[]::new));
    assertThat(desk.values("rejects")).isEmpty();
  }

  @Test
  void anOpenTransactionHoldsTimeAndARowFarAheadMovesNone() throws Exception {
    desk.send(
        "quotes",
        "A|{'ts':'2024-01-02T09:00:01','ric':'A','bid':1}",
        "A|{'ts':'2999-01-01T00:00:00','ric':'A','bid':9}");
    desk.send("trades", "A|{'ts':'2024-01-02T09:00:05','ric':'A','id':1}");
    desk.define(AS_OF);
    try (Producer<byte[], byte[]> slow = desk.clients.transactionalProducer(desk.name)) {
      slow.initTransactions();
      slow.beginTransaction();
      slow.send(desk.record("quotes", 0, null, "A|{'ts':'2024-01-02T09:00:04','ric':'A','bid':4}"))
          .get();
      desk.start();
      desk.await(
          () ->
              assertThat(desk.values("rejects"))
                  .singleElement()
                  .asString()
                  .contains("max-ahead (1d)"));
      // Checkpoints are 100ms apart, so these outlast idle-after several times.
      for (int i = 0; i < 10; i++) {
        desk.checkpoint();
      }
      slow.commitTransaction();
    }

    desk.awaitValues("priced", "{'ts':'2024-01-02T09:00:05','ric':'A','id':1,'bid':4}");
    assertThat(desk.values("rejects")).hasSize(1);
  }

  @Test
  void topicsThatAreMadeWhileTheJobRunsAreNotLate() throws Exception {
    desk.create(1, "trades");
    desk.define(AS_OF);
    desk.start();
    desk.checkpoint();
    desk.send("quotes", "A|{'ts':'2024-01-02T09:00:01','ric':'A','bid':1}");
    desk.send(
        "trades",
        "A|{'ts':'2024-01-02T09:00:05','ric':'A','id':1}",
        "A|{'ts':'2024-01-02T09:00:09','ric':'A','id':2}");

    desk.awaitValues(
        "priced",
        "{'ts':'2024-01-02T09:00:05','ric':'A','id':1,'bid':1}",
        "{'ts':'2024-01-02T09:00:09','ric':'A','id':2,'bid':1}");
  }

  @Test
  void aDeleteEndsAVersionAtTheNewestTimeOfItsPartition() throws Exception {
    desk.send(
        "quotes",
        "A|{'ts':'2024-01-02T09:00:01','ric':'A','bid':1}",
        "B|{'ts':'2024-01-02T09:00:05','ric':'B','bid':2}",
        "A|");
    desk.send(
        "trades",
        "A|{'ts':'2024-01-02T09:00:04','ric':'A','id':1}",
        "A|{'ts':'2024-01-02T09:00:06','ric':'A','id':2}");
    desk.define(AS_OF.replace("bid: INT},", "bid: INT}, key: ric,"));
    desk.start();

    desk.awaitValues(
        "priced",
        "{'ts':'2024-01-02T09:00:04','ric':'A','id':1,'bid':1}",
        "{'ts':'2024-01-02T09:00:06','ric':'A','id':2,'bid':null}");
  }

  @Test
  void aLogIsReadFromItsStartAndWithinItsTimeRange() throws Exception {
    desk.send("prices", "A|{'ric':'A','bid':1}");
    desk.send("log", "|{'ts':'2024-01-02','ric':'A','n':1}");
    desk.define(
        PRICES_AND_ORDERS
            + """
          log: {kafka: "${N}.log", format: json, columns: {ts: DATE, ric: STRING, n: INT}, start: latest, time: ts, time-range: [2024-01-01, 2024-01-31]}
          joined: {join: {left: log, right: prices, on: ric}}
        outputs:
          joined: {kafka: "${N}.joined", format: json}
        """);
    desk.start();
    desk.send(
        "log", "|{'ts':'2024-02-01','ric':'A','n':2}", "|{'ts':'2024-01-31','ric':'A','n':3}");

    desk.awaitValues("joined", "{'ts':'2024-01-31','ric':'A','n':3,'bid':1}");
  }
}

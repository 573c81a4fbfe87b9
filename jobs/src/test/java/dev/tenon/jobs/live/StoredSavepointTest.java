package dev.tenon.jobs.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.broker.DevelopmentBroker;
import dev.tenon.jobs.recovery.StartOptions;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.core.execution.SavepointFormatType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Restores what a release left behind: a savepoint, and the broker's data that goes with it. {@link
 * #main} makes such an archive, once for each release that changes a stored format.
 */
class StoredSavepointTest {
  private static final String NAME = "stored";

  private static final String PIPELINE =
      "idle-after: never\n"
          + Desk.PRICES_AND_ORDERS
          + Desk.TRADES_AND_QUOTES
          + Desk.VIEW_OUT
          + Desk.PRICED_OUT
          + "sessions: {joinable: prices, expire-after: 36500d}\n";

  @ParameterizedTest
  @ValueSource(strings = "0.1.0")
  void aViewAnAsOfJoinAndASessionGoOnFromASavepointOf(String release, @TempDir Path folder)
      throws Exception {
    StoredArchive.unpack(release + ".zip", folder);
    try (DevelopmentBroker broker = StoredArchive.broker(folder);
        Desk desk = new Desk(folder, Map.of("bootstrap.servers", broker.address()), NAME)) {
      desk.define(PIPELINE);
      desk.start(3, new StartOptions(false, false, folder.resolve("savepoint-stored").toString()));
      desk.send("prices", "A|{'ric':'A','bid':11}");
      desk.send("orders", "2|{'id':2,'ric':'C'}");
      desk.send("session-commands", "s|{'op':'put','join':'ticket','row':{'n':2,'ric':'B'}}");
      desk.send("trades", "B|{'ts':'2024-01-02T09:00:40','ric':'B','id':3}");
      advance(desk, "09:01:00");

      desk.awaitValues(
          "view",
          "{'id':1,'ric':'A','bid':10}",
          "{'id':2,'ric':'B','bid':20}",
          "{'id':1,'ric':'A','bid':11}",
          "{'id':2,'ric':'C','bid':null}");
      desk.awaitValues(
          "session-rows",
          "{'n':1,'ric':'A','bid':10}",
          "{'n':1,'ric':'A','bid':11}",
          "{'n':2,'ric':'B','bid':20}");
      desk.awaitValues(
          "priced",
          "{'ts':'2024-01-02T09:00:02','ric':'A','id':1,'bid':1}",
          "{'ts':'2024-01-02T09:00:31','ric':'A','id':2,'bid':2}",
          "{'ts':'2024-01-02T09:00:40','ric':'B','id':3,'bid':5}");
      assertThat(desk.said()).doesNotContain("warning");
    }
  }

  /** Writes the archive that is named: trade 2 and quote 2 wait in it, and quote 5 is carried. */
  public static void main(String[] archive) throws Exception {
    Path folder = Files.createTempDirectory("stored");
    String savepoint;
    try (DevelopmentBroker broker = StoredArchive.broker(folder);
        Desk desk = new Desk(folder, Map.of("bootstrap.servers", broker.address()), NAME)) {
      desk.create(1, "prices", "orders", "trades", "quotes", "session-commands");
      desk.send("prices", "A|{'ric':'A','bid':10}", "B|{'ric':'B','bid':20}");
      desk.send("orders", "1|{'id':1,'ric':'A'}", "2|{'id':2,'ric':'B'}");
      desk.send(
          "session-commands",
          "s|{'op':'join','join':'ticket','right':'prices','on':['ric'],'key':['n']}",
          "s|{'op':'put','join':'ticket','row':{'n':1,'ric':'A'}}");
      desk.send(
          "quotes",
          "A|{'ts':'2024-01-02T09:00:01','ric':'A','bid':1}",
          "B|{'ts':'2024-01-02T09:00:01','ric':'B','bid':5}",
          "A|{'ts':'2024-01-02T09:00:30','ric':'A','bid':2}");
      desk.send(
          "trades",
          "A|{'ts':'2024-01-02T09:00:02','ric':'A','id':1}",
          "A|{'ts':'2024-01-02T09:00:31','ric':'A','id':2}");
      desk.define(PIPELINE);
      LiveJob job = desk.start();
      desk.await(
          () ->
              assertThat(
                      Stream.of("view", "priced", "session-rows")
                          .map(topic -> desk.values(topic).size()))
                  .containsExactly(2, 1, 1));
      savepoint =
          job.client()
              .stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
              .get();
    }
    StoredArchive.pack(
        Map.of(
            "broker", folder.resolve("broker"), "savepoint-stored", Path.of(URI.create(savepoint))),
        Path.of(archive[0]));
    System.exit(0);
  }

  private static void advance(Desk desk, String clock) {
    Stream.of("trades", "quotes")
        .forEach(topic -> desk.send(topic, "Z|{'ts':'2024-01-02T" + clock + "','ric':'Z'}"));
  }
}

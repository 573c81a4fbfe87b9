package dev.tenon.jobs.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.SharedBroker;
import dev.tenon.jobs.SharedCluster;
import dev.tenon.jobs.Workdir;
import dev.tenon.jobs.live.LiveJob;
import dev.tenon.jobs.live.LiveRun;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.jobs.recovery.StartOptions;
import dev.tenon.jobs.run.RunOptions;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The client and the command against one running job, whose session messages are Avro. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SessionTest {
  private static final JoinRequest TICKET = JoinRequest.to("prices").on("ric").key("id");

  private Workdir work;
  private Pipeline pipeline;
  private LiveJob job;

  private static final class Heard implements SessionListener {
    private final BlockingQueue<Object> calls = new LinkedBlockingQueue<>();

    @Override
    public void changed(RowChange change) {
      calls.add(change.join() + " " + change.key() + " " + change.row());
    }

    @Override
    public void rejected(Rejection rejection) {
      calls.add(rejection.reason());
    }

    String next() throws InterruptedException {
      return String.valueOf(calls.poll(60, TimeUnit.SECONDS));
    }
  }

  @BeforeAll
  void start(@TempDir Path directory) throws Exception {
    String name = SharedBroker.uniqueName("sessions");
    work =
        new Workdir(directory)
            .with(
                "p.yaml",
                """
        name: %s
        kafka: {bootstrap.servers: "%s"}
        checkpoint-every: 200ms
        tables:
          prices: {kafka: %s, format: json, columns: {ric: STRING, bid: DOUBLE}, key: ric}
        sessions: {joinable: [prices], format: avro, expire-after: 4s}
        """
                    .formatted(name, SharedBroker.address(), name));
    tick("A", "1.5");
    tick("FIXED", "7.25");
    pipeline = PipelineFile.read("p.yaml", directory, Map.of());
    SharedCluster.use();
    Terminal quiet =
        new Terminal(
            InputStream.nullInputStream(),
            OutputStream.nullOutputStream(),
            new PrintStream(OutputStream.nullOutputStream()),
            directory,
            Map.of(),
            false,
            false);
    job = LiveRun.start(pipeline, RunOptions.DEFAULT, StartOptions.RESUME, quiet);
  }

  @AfterAll
  void stop() throws IOException {
    job.cancel();
    job.close();
  }

  @Test
  void aRowTicksUntilItIsDeletedAndHeartbeatsOutlastASilentSession() throws Exception {
    Heard heard = new Heard();
    Heard silent = new Heard();
    SessionSettings settings = SessionSettings.of(pipeline);
    try (Session session = Session.open(settings, heard);
        Session other = Session.open(settings.withHeartbeatEvery(Duration.ofHours(1)), silent)) {
      SessionJoin ticket = session.join("ticket", TICKET);
      ticket.put(new TreeMap<>(Map.of("id", 1, "on", LocalDate.of(2024, 1, 2), "ric", "A")));
      assertThat(heard.next()).isEqualTo("ticket {id=1} {id=1, on=2024-01-02, ric=A, bid=1.5}");

      other.join("ticket", TICKET).put(new TreeMap<>(Map.of("id", 1, "ric", "NONE")));
      assertThat(silent.next()).isEqualTo("ticket {id=1} {id=1, ric=NONE, bid=null}");
      assertThat(silent.next()).isEqualTo("ticket {id=1} null");

      tick("A", "2.5");
      assertThat(heard.next()).isEqualTo("ticket {id=1} {id=1, on=2024-01-02, ric=A, bid=2.5}");
      ticket.delete(Map.of("id", 1));
      assertThat(heard.next()).isEqualTo("ticket {id=1} null");
    }
  }

  @Test
  void sessionsOfOneClientHearOnlyTheirOwnRowsAndFailAlone() throws Exception {
    Heard first = new Heard();
    Heard second = new Heard();
    CompletableFuture<String> failure = new CompletableFuture<>();
    SessionListener broken =
        new SessionListener() {
          @Override
          public void changed(RowChange change) {
            throw new IllegalStateException("broken");
          }

          @Override
          public void rejected(Rejection rejection) {}

          @Override
          public void failed(RuntimeException cause) {
            failure.complete(cause.getMessage());
          }
        };
    try (SessionClient client = SessionClient.connect(SessionSettings.of(pipeline))) {
      client.open(broken).join("ticket", TICKET).put(Map.of("id", 1, "ric", "FIXED"));
      assertThat(failure).succeedsWithin(Duration.ofSeconds(60)).isEqualTo("broken");

      SessionJoin staying = client.open(second).join("ticket", TICKET);
      try (Session leaving = client.open(first)) {
        leaving.join("ticket", TICKET).put(new TreeMap<>(Map.of("id", 1, "ric", "FIXED")));
        assertThat(first.next()).isEqualTo("ticket {id=1} {id=1, ric=FIXED, bid=7.25}");
      }
      staying.put(new TreeMap<>(Map.of("id", 1, "ric", "NONE")));
      assertThat(second.next()).isEqualTo("ticket {id=1} {id=1, ric=NONE, bid=null}");
    }
  }

  @Test
  void aBadCommandIsReportedAndTheSessionGoesOn() throws Exception {
    Heard heard = new Heard();
    Session session = Session.open(SessionSettings.of(pipeline), heard);
    try (session) {
      session.join("wrong", JoinRequest.to("orders").on("ric").key("id"));
      assertThat(heard.next()).contains("orders");
      session.join("ticket", TICKET.inner()).put(new TreeMap<>(Map.of("id", 2, "ric", "FIXED")));
      assertThat(heard.next()).isEqualTo("ticket {id=2} {id=2, ric=FIXED, bid=7.25}");
    }
    assertThatThrownBy(() -> session.join("late", TICKET)).hasMessage("the session is closed");
  }

  @Test
  void theCommandAnswersItsInputAndNamesTheLinesThatWereRefused() {
    Workdir.Outcome outcome =
        work.run(
            "session p.yaml --right prices --on ric --key id --how inner",
            """
        {"id": 1, "ric": "FIXED"}
        nonsense
        {"id": 2, "ric": "NONE"}
        {"id": 3, "ric": 5}
        """);

    assertThat(outcome.out()).isEqualTo("{\"id\":1,\"ric\":\"FIXED\",\"bid\":7.25}\n");
    assertThat(outcome.err())
        .contains(
            "standard input:2: not JSON", "is not text", "2 of the input's lines were refused");
    assertThat(outcome.status()).isEqualTo(2);
  }

  @Test
  void refusesAJoinThatCannotWork() {
    assertThat(work.refusal("session p.yaml --right price --on ric --key id"))
        .contains("not joinable", "did you mean \"prices\"");
    assertThat(work.refusal("session p.yaml --right prices --on a,b --key id"))
        .contains("the key of prices");
    assertThatThrownBy(
            () ->
                Session.open(
                    SessionSettings.of("never-run", SharedBroker.properties()), new Heard()))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("has not taken sessions");
  }

  private void tick(String ric, String bid) {
    Workdir.Outcome fed = work.run("feed p.yaml prices -", "ric,bid\n" + ric + "," + bid + "\n");
    assertThat(fed.status()).as(fed.err()).isZero();
  }
}

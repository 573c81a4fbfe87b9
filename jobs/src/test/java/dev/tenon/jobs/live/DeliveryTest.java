package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static dev.tenon.jobs.live.Desk.VIEW_OUT;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.kafka.restart.StoredTopics;
import dev.tenon.jobs.kafka.sink.OutputTopic;
import dev.tenon.jobs.kafka.sink.Transaction;
import dev.tenon.jobs.kafka.sink.WriterState;
import dev.tenon.jobs.recovery.StartOptions;
import dev.tenon.jobs.recovery.StoredState;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A savepoint commits nothing, so one followed by a crash leaves a promised transaction open. */
class DeliveryTest {
  private static final String BY_HAND =
      "checkpoint-every: 10min\nflink: {execution.checkpointing.min-pause: 0ms, state.backend.type: hashmap}\n";

  private final Path folder;
  private final Desk desk;

  DeliveryTest(@TempDir Path folder) {
    this.folder = folder;
    this.desk = new Desk(folder);
  }

  @AfterEach
  void close() throws IOException {
    desk.close();
  }

  private LiveJob runView(String settings) throws Exception {
    desk.send("prices", "A|{'ric':'A','bid':1}");
    desk.send("orders", "1|{'id':1,'ric':'A'}", "2|{'id':2,'ric':'A'}");
    desk.define(BY_HAND + settings + PRICES_AND_ORDERS + VIEW_OUT);
    LiveJob job = desk.start();
    awaitCommitted("{'id':1,'ric':'A','bid':1}", "{'id':2,'ric':'A','bid':1}");
    return job;
  }

  private void awaitCommitted(String... rows) {
    desk.await(
        () -> {
          desk.checkpoint();
          assertThat(desk.rows("view")).containsExactlyInAnyOrder(rows);
        });
  }

  private StartOptions savepoint(LiveJob job) throws Exception {
    String path =
        job.client()
            .triggerSavepoint(
                folder.resolve("saved").toUri().toString(), SavepointFormatType.CANONICAL)
            .get();
    return new StartOptions(false, false, path);
  }

  /** Takes savepoints until one has promised this many records. */
  private StartOptions crashWithUncommitted(LiveJob job, String suffix, long records)
      throws Exception {
    AtomicReference<StartOptions> start = new AtomicReference<>();
    desk.await(
        () -> {
          start.set(savepoint(job));
          WriterState writer =
              new StoredTopics(
                      StoredState.read(requireNonNull(requireNonNull(start.get()).fromSavepoint())))
                  .writer(desk.topic(suffix));
          assertThat(writer.pending().stream().mapToLong(Transaction::records).sum())
              .isGreaterThanOrEqualTo(records);
        });
    desk.crash();
    return requireNonNull(start.get());
  }

  private void expireTransactions(String suffix) {
    new OutputTopic(desk.clients, desk.topics, desk.name, desk.topic(suffix))
        .settle(List.of(), subtask -> true);
  }

  @Test
  void aPromisedTransactionIsCommittedOnRestore() throws Exception {
    LiveJob job = runView("");
    desk.send("orders", "2|");
    StartOptions saved = crashWithUncommitted(job, "view", 1);
    assertThat(desk.rows("view")).hasSize(2);

    desk.start(3, saved);
    desk.checkpoint();
    desk.awaitValues("view", "{'id':1,'ric':'A','bid':1}", "{'id':2,'ric':'A','bid':1}", "");
    assertThat(desk.said()).doesNotContain("differences");
  }

  @Test
  void aViewWhoseTransactionExpiredIsRepairedDeletesIncluded() throws Exception {
    LiveJob job = runView("");
    desk.send("orders", "2|", "3|{'id':3,'ric':'A'}");
    StartOptions saved = crashWithUncommitted(job, "view", 2);
    expireTransactions("view");

    desk.start(2, saved);
    awaitCommitted("{'id':1,'ric':'A','bid':1}", "{'id':3,'ric':'A','bid':1}");
    assertThat(desk.said()).contains("lacks 2 records", "only the differences");
  }

  @Test
  void aLogWhoseTransactionExpiredStops() throws Exception {
    desk.create(1, "log");
    desk.define(
        BY_HAND
            + "tables:\n  log: {kafka: \"${N}.log\", format: json, columns: {n: INT}}\noutputs:\n  log: {kafka: \"${N}.copy\", format: json}\n");
    LiveJob job = desk.start();
    desk.checkpoint();
    desk.send("log", "|{'n':1}", "|{'n':2}");
    StartOptions saved = crashWithUncommitted(job, "copy", 2);
    expireTransactions("copy");

    assertThatThrownBy(() -> desk.start(2, saved))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll(
            "topic " + desk.topic("copy") + " lacks 2 records", "partition 0, offset 1");
  }

  @Test
  void goingBackToAnOldSavepointLeavesNoRowFromAfterIt() throws Exception {
    StartOptions saved = savepoint(runView(""));
    desk.stop();
    desk.send("view", "{'id':9}|{'id':9,'ric':'A','bid':1}", "{'id':1}|{'id':1,'ric':'A','bid':7}");

    desk.start(2, saved);
    awaitCommitted("{'id':1,'ric':'A','bid':1}", "{'id':2,'ric':'A','bid':1}");
    assertThat(desk.said()).contains("newer than the state");
  }

  @Test
  void atLeastOnceShowsRowsAtOnceAndUndoesWhatNoCheckpointKnows() throws Exception {
    runView("delivery: at-least-once\n");
    desk.checkpoint();
    desk.send("orders", "3|{'id':3,'ric':'A'}");
    desk.awaitRows(
        "view",
        "{'id':1,'ric':'A','bid':1}",
        "{'id':2,'ric':'A','bid':1}",
        "{'id':3,'ric':'A','bid':1}");
    desk.crash();
    // As the crashed job could have, for changes that a replay nets to nothing.
    desk.send(
        "view",
        "{'id':9}|{'id':9,'ric':'A','bid':1}",
        "{'id':1}|{'id':1,'ric':'A','bid':7}",
        "{'id':2}|");

    desk.start(3, StartOptions.RESUME);
    desk.awaitRows(
        "view",
        "{'id':1,'ric':'A','bid':1}",
        "{'id':2,'ric':'A','bid':1}",
        "{'id':3,'ric':'A','bid':1}");
  }

  @Test
  void aRowTooLargeForItsTopicIsARejectAndItsKeyIsDeleted() throws Exception {
    NewTopic small =
        new NewTopic(desk.topic("view"), 1, (short) 1).configs(Map.of("max.message.bytes", "1000"));
    desk.topics.admin().createTopics(List.of(small)).all().get();
    runView("");

    desk.send("orders", "2|{'id':2,'ric':'" + "x".repeat(1000) + "'}");
    awaitCommitted("{'id':1,'ric':'A','bid':1}");
    desk.await(
        () ->
            assertThat(desk.values("rejects"))
                .singleElement()
                .asString()
                .contains("the topic takes 872"));
  }
}

package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static dev.tenon.jobs.live.Desk.VIEW_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job at rest would take its next checkpoint in an hour, so only a demand can bring one. */
class RestTest {
  private static final String HOURLY =
      "flink: {execution.checkpointing.interval-during-backlog: 1h}\n";

  @Test
  void aJobAtRestTakesNoCheckpointAndHasOneConsumerYetCommitsTheNextRow(@TempDir Path folder)
      throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send("prices", "A|{'ric':'A','bid':1}");
      desk.send("orders", "1|{'id':1,'ric':'A'}");
      desk.define(HOURLY + PRICES_AND_ORDERS + VIEW_OUT);
      LiveJob job = desk.start();
      desk.awaitRows("view", "{'id':1,'ric':'A','bid':1}");
      desk.await(() -> assertThat(pollingThreads(desk)).containsExactly("tenon-shared-consumer"));
      awaitRest(desk, job);

      desk.send("prices", "A|{'ric':'A','bid':2}");

      desk.awaitRows("view", "{'id':1,'ric':'A','bid':2}");
      desk.stop();
      desk.await(() -> assertThat(pollingThreads(desk)).isEmpty());
    }
  }

  @Test
  void atLeastOnceOnlyAQueryAsksForCheckpoints(@TempDir Path folder) throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send("prices", "A|{'ric':'A','bid':1}");
      desk.send("orders", "1|{'id':1,'ric':'A'}");
      Path file =
          desk.define(
              HOURLY
                  + "delivery: at-least-once\n"
                  + PRICES_AND_ORDERS
                  + "  counts: {sql: 'SELECT ric, COUNT(*) AS n FROM orders GROUP BY ric', key: ric}\n"
                  + VIEW_OUT
                  + "  counts: {kafka: '${N}.counts'}\n");
      Files.writeString(file, Files.readString(file).replace("checkpoint-every: 100ms\n", ""));
      LiveJob job = desk.start();
      desk.awaitRows("counts", "{'ric':'A','n':1}");
      long rested = awaitRest(desk, job);

      desk.send("prices", "A|{'ric':'A','bid':2}");
      desk.awaitRows("view", "{'id':1,'ric':'A','bid':2}");
      assertThat(awaitRest(desk, job)).isEqualTo(rested);

      desk.send("orders", "2|{'id':2,'ric':'A'}");
      desk.awaitRows("counts", "{'ric':'A','n':2}");
    }
  }

  /** Returns the last checkpoint, once that has been complete for longer than the interval. */
  private static long awaitRest(Desk desk, LiveJob job) throws Exception {
    desk.await(
        () -> {
          AbstractCheckpointStats last = lastCheckpoint(desk, job);
          assertThat(last.getStatus().isCompleted()).isTrue();
          assertThat(System.currentTimeMillis() - last.getLatestAckTimestamp()).isGreaterThan(3000);
        });
    return lastCheckpoint(desk, job).getCheckpointId();
  }

  private static AbstractCheckpointStats lastCheckpoint(Desk desk, LiveJob job) throws Exception {
    return desk.cluster
        .getArchivedExecutionGraph(job.client().getJobID())
        .get()
        .getCheckpointStatsSnapshot()
        .getHistory()
        .getCheckpoints()
        .get(0);
  }

  private static List<String> pollingThreads(Desk desk) {
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(
            thread ->
                Arrays.stream(thread.getValue())
                    .anyMatch(frame -> frame.getClassName().endsWith(".KafkaConsumer")))
        .map(thread -> thread.getKey().getName())
        .filter(name -> name.contains(desk.name) || name.startsWith("tenon-shared"))
        .toList();
  }
}

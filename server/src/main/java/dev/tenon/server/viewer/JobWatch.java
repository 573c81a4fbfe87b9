package dev.tenon.server.viewer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.status.PartitionState;
import dev.tenon.jobs.status.PipelineStatus;
import dev.tenon.jobs.status.RejectGroups;
import dev.tenon.jobs.status.RejectReader;
import dev.tenon.jobs.status.StatusReader;
import dev.tenon.jobs.status.StoredReject;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.json.JsonDocuments;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads the job's reports and its rejects once a second, on a thread that may wait for Kafka. */
final class JobWatch implements AutoCloseable {
  private static final Duration READ_EVERY = Duration.ofSeconds(1);
  private static final Duration STALE_AFTER = Duration.ofSeconds(8);
  private static final int REJECTS_IN_A_READING = 10_000;
  private static final int REASONS_SHOWN = 100;

  private final Pipeline pipeline;
  private RejectGroups rejects = new RejectGroups();
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile Reading reading =
      new Reading(Instant.now(), statusOf("unknown"), overviewOf(List.of()));

  private record Reading(Instant made, ObjectNode status, ObjectNode overview) {}

  JobWatch(Pipeline pipeline) {
    this.pipeline = pipeline;
  }

  void start() {
    Thread thread = new Thread(this::run, "tenon-serve-status");
    thread.setDaemon(true);
    thread.start();
  }

  /** A new message each time. */
  ObjectNode status() {
    Reading last = reading;
    return last.made().plus(STALE_AFTER).isAfter(Instant.now())
        ? last.status().deepCopy()
        : statusOf("unknown").put("trouble", "Kafka does not answer");
  }

  /** It has a message whenever the figures have changed. */
  Subscription overview() {
    return new Subscription() {
      private @Nullable ObjectNode sent;

      @Override
      public @Nullable ObjectNode next() {
        ObjectNode now = reading.overview();
        boolean same = now.equals(sent);
        sent = now;
        return same ? null : now.deepCopy();
      }

      @Override
      public void close() {}
    };
  }

  private void run() {
    try {
      do {
        try {
          watch();
        } catch (RuntimeException e) {
          String trouble = requireNonNullElse(e.getMessage(), e.toString());
          reading =
              new Reading(
                  Instant.now(), statusOf("unknown").put("trouble", trouble), reading.overview());
        }
      } while (awaitNextReading());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void watch() throws InterruptedException {
    try (StatusReader reports = new StatusReader(pipeline);
        RejectReader rejected =
            new RejectReader(new KafkaClients(pipeline.live()), pipeline.rejectsTopic())) {
      rejects = new RejectGroups();
      do {
        PipelineStatus report = reports.latest().orElse(null);
        rejected.readNewest(REJECTS_IN_A_READING, this::count);
        ObjectNode status = statusOf(report != null && report.isRunning() ? "running" : "stopped");
        if (report != null) {
          status.put("reportedAt", Instant.ofEpochMilli(report.reported()).toString());
        }
        reading =
            new Reading(
                Instant.now(), status, overviewOf(report == null ? List.of() : report.tables()));
      } while (awaitNextReading());
    }
  }

  private boolean awaitNextReading() throws InterruptedException {
    return !closed.await(READ_EVERY.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** A session's reject quotes what its viewer typed, which no other may see. */
  private void count(StoredReject reject) {
    if ("null"
        .equals(
            JsonDocuments.members(reject.json().getBytes(UTF_8)).getOrDefault("session", "null"))) {
      rejects.add(reject);
    }
  }

  private static ObjectNode statusOf(String job) {
    return Subscription.message("status").put("job", job);
  }

  private ObjectNode overviewOf(List<PipelineStatus.Table> reported) {
    ObjectNode overview = Subscription.message("overview");
    ArrayNode tables = overview.putArray("tables");
    for (PipelineStatus.Table table : reported) {
      ArrayNode stalled =
          tables
              .addObject()
              .put("name", table.name())
              .put("rowsPerSecond", table.rows() == null ? null : (Long) table.rowsPerSecond())
              .put("behind", table.topic() == null ? null : (Long) table.behind())
              .put("time", table.time())
              .put("flow", table.flow() == null ? null : Choices.spell(table.flow()))
              .put("rejects", table.rejects())
              .putArray("stalled");
      table.partitions().stream()
          .filter(partition -> partition.flow() == PartitionState.STALLED)
          .forEach(partition -> stalled.add(partition.partition()));
    }
    ArrayNode reasons = overview.putArray("rejects");
    rejects.groups().stream()
        .sorted(Comparator.comparing(RejectGroups.Group::last).reversed())
        .limit(REASONS_SHOWN)
        .forEach(
            group ->
                reasons
                    .addObject()
                    .put("table", group.table())
                    .put("reason", group.reason())
                    .put("count", group.count())
                    .put("last", group.last().toString()));
    return overview;
  }

  @Override
  public void close() {
    closed.countDown();
  }
}

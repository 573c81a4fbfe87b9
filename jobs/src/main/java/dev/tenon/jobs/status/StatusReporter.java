package dev.tenon.jobs.status;

import dev.tenon.jobs.kafka.SharedResources;
import dev.tenon.operators.flink.JobAggregates;
import dev.tenon.operators.rows.Tally;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gathers the facts of a job's subtasks in this process, once a second. The process that runs the
 * first subtask writes the report; any others pass it what has changed through the JobManager.
 */
final class StatusReporter {
  private static final Logger LOG = LoggerFactory.getLogger(StatusReporter.class);
  private static final long EVERY_MILLIS = 1000;
  private static final long LAST_REPORT_MILLIS = 1000;

  private final JobID job;
  private final StatusSummary summary;
  private final StatusTopic topic;
  private final JobAggregates jobManager;
  private final int parallelism;
  private final SharedResources.Lease<SourceRegistry> sources;
  private final Set<Integer> subtasks = ConcurrentHashMap.newKeySet();
  private final long started = System.currentTimeMillis();
  private final CountDownLatch closing = new CountDownLatch(1);
  private final Thread thread = new Thread(this::keepReporting, "tenon-status");
  private volatile PipelineStatus.@Nullable Checkpoint checkpoint;
  private Map<String, SubtaskReport> posted = Map.of();
  private @Nullable PipelineStatus last;

  StatusReporter(
      JobID job,
      StatusSummary summary,
      StatusTopic topic,
      JobAggregates jobManager,
      int parallelism) {
    this.job = job;
    this.summary = summary;
    this.topic = topic;
    this.jobManager = jobManager;
    this.parallelism = parallelism;
    this.sources = SourceRegistry.lease(job);
    thread.setDaemon(true);
    thread.start();
  }

  /** Tells it of a subtask that runs in this process. */
  void hosts(int subtask) {
    subtasks.add(subtask);
  }

  void completed(long id) {
    checkpoint = new PipelineStatus.Checkpoint(id, System.currentTimeMillis());
  }

  private void keepReporting() {
    try (topic;
        sources) {
      for (boolean stopped = false; !stopped; ) {
        stopped = closing.await(EVERY_MILLIS, TimeUnit.MILLISECONDS);
        try {
          report(stopped);
        } catch (IOException e) {
          LOG.info("The status waits for the JobManager", e);
        }
      }
    } catch (InterruptedException noLastReport) {
      // The brokers do not answer, and the job must not wait for them.
    }
  }

  private void report(boolean stopped) throws IOException, InterruptedException {
    Map<String, SubtaskReport> own = ownFacts();
    Collection<SubtaskReport> all = subtasks.size() == parallelism ? own.values() : trade(own);
    if (!subtasks.contains(0)) {
      return;
    }
    long now = System.currentTimeMillis();
    PipelineStatus before = last;
    PipelineStatus status =
        new PipelineStatus(now, started, stopped, checkpoint, summary.tables(all, before, now));
    if (stopped
        || before == null
        || !status.tables().equals(before.tables())
        || now - before.reported() >= PipelineStatus.HEARTBEAT_MILLIS) {
      topic.write(status);
      last = status;
    }
  }

  /** By names that a subtask's next attempt uses again. */
  private Map<String, SubtaskReport> ownFacts() {
    Map<String, SubtaskReport> facts = new HashMap<>();
    sources
        .get()
        .forEach(
            (table, partition) ->
                facts.put(
                    table + "/" + partition.partition(),
                    new SubtaskReport(table, partition, "", 0)));
    Tally.inThisProcess(job)
        .forEach(
            (counter, count) ->
                facts.put(
                    counter.toString(),
                    new SubtaskReport(counter.table(), null, counter.what().name(), count)));
    return facts;
  }

  /** Only changes are posted, so a subtask that has moved to another process is not overwritten. */
  private Collection<SubtaskReport> trade(Map<String, SubtaskReport> own) throws IOException {
    Map<String, String> changed = new HashMap<>();
    own.forEach(
        (name, fact) -> {
          if (!fact.equals(posted.get(name))) {
            changed.put(name, StatusJson.print(fact));
          }
        });
    boolean writes = subtasks.contains(0);
    List<SubtaskReport> all = new ArrayList<>();
    if (writes || !changed.isEmpty()) {
      for (String json : jobManager.update("tenon.status", changed, new Merge(writes))) {
        all.add(StatusJson.MAPPER.readValue(json, SubtaskReport.class));
      }
      posted = own;
    }
    return all;
  }

  /** Sends a last report, unless that takes long. */
  void close() {
    closing.countDown();
    try {
      thread.join(LAST_REPORT_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    thread.interrupt();
  }

  /** Runs on the JobManager. */
  private record Merge(boolean wantsAll)
      implements AggregateFunction<Map<String, String>, Map<String, String>, List<String>> {
    @Override
    public Map<String, String> createAccumulator() {
      return new HashMap<>();
    }

    @Override
    public Map<String, String> add(Map<String, String> changed, Map<String, String> all) {
      all.putAll(changed);
      return all;
    }

    @Override
    public List<String> getResult(Map<String, String> all) {
      return wantsAll ? new ArrayList<>(all.values()) : new ArrayList<>();
    }

    @Override
    public Map<String, String> merge(Map<String, String> some, Map<String, String> more) {
      return add(more, some);
    }
  }
}

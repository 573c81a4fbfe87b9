package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.source.time.SourceClock;
import dev.tenon.jobs.kafka.source.time.WatermarkExchange;
import dev.tenon.jobs.kafka.source.time.WatermarkSettings;
import dev.tenon.jobs.status.SourceRegistry;
import dev.tenon.operators.flink.CheckpointDemand;
import dev.tenon.operators.flink.JobAggregates;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.RichSourceReaderContext;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.common.TopicPartition;

/**
 * The task's side of the source. It sends what its {@link TopicFetcher} has read, a whole fetch at
 * a time, so that a checkpoint always falls between two fetches.
 */
final class TopicReader implements SourceReader<PollResult, TopicSplit> {
  private final TopicInput input;
  private final JobID job;
  private final Deque<AutoCloseable> held = new ArrayDeque<>();
  private final SourceMetrics metrics;
  private final OffsetCommits commits;
  private final TopicFetcher fetcher;
  private final Thread thread;
  private final Map<Integer, TopicSplit> splits = new TreeMap<>();

  TopicReader(TopicInput input, RichSourceReaderContext context) {
    this.input = input;
    RuntimeContext task = context.getRuntimeContext();
    job = task.getJobInfo().getJobId();
    SharedClients brokers = hold(SharedClients.lease(input.clients())).get();
    WatermarkSettings timing = input.timing();
    SourceClock clock = null;
    if (timing != null) {
      WatermarkExchange.Seat seat =
          hold(WatermarkExchange.lease(job))
              .get()
              .join(
                  JobAggregates.of(task),
                  input.step().name(),
                  context.getIndexOfSubtask(),
                  context.currentParallelism(),
                  timing.watermarkGroups());
      clock = hold(new SourceClock(timing, seat, brokers.ends()));
    }
    metrics = new SourceMetrics(input, task, context.metricGroup());
    hold(SourceRegistry.lease(job))
        .get()
        .register(input.step().name(), context.getIndexOfSubtask(), metrics::status);
    commits =
        new OffsetCommits(brokers.topics(), "tenon." + task.getJobInfo().getJobName(), metrics);
    fetcher = new TopicFetcher(input, brokers, clock);
    thread = new Thread(fetcher, "Read " + input.topic() + " #" + context.getIndexOfSubtask());
    thread.setDaemon(true);
  }

  private <T extends AutoCloseable> T hold(T thing) {
    held.push(thing);
    return thing;
  }

  @Override
  public void start() {
    // Reading starts once every partition is known, or time could pass one that comes later.
  }

  @Override
  public void handleSourceEvents(SourceEvent allAssigned) {
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
  }

  @Override
  public void addSplits(List<TopicSplit> added) {
    for (TopicSplit stored : added) {
      List<Long> firsts = input.extent().firsts();
      TopicSplit split =
          stored.resentFor(
              input.step().resend(),
              stored.partition() < firsts.size() ? firsts.get(stored.partition()) : 0);
      splits.put(split.partition(), split);
      fetcher.add(split);
    }
  }

  @Override
  public InputStatus pollNext(ReaderOutput<PollResult> output) {
    TopicFetcher.Fetch fetch = fetcher.next();
    if (fetch == null) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    // Flink takes its metric of the lag at emission from this timestamp.
    long stamp = fetch.volume().stamp();
    output.collect(fetch.readings(), stamp < 0 ? TimestampAssigner.NO_TIMESTAMP : stamp);
    fetch.splits().forEach(split -> splits.put(split.partition(), split));
    metrics.count(fetch);
    if (!fetch.splits().isEmpty()) {
      CheckpointDemand.stateChanged(job);
    }
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return fetcher.available();
  }

  @Override
  public List<TopicSplit> snapshotState(long checkpoint) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (PartitionReport read : metrics.partitions()) {
      offsets.put(new TopicPartition(input.topic(), read.partition()), read.offset());
    }
    commits.snapshot(checkpoint, offsets);
    return List.copyOf(splits.values());
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    commits.completed(checkpoint);
  }

  @Override
  public void notifyNoMoreSplits() {
    // A topic can always gain partitions.
  }

  @Override
  public void close() throws Exception {
    thread.interrupt();
    try {
      commits.awaitLast();
      thread.join(KafkaClients.PATIENCE.toMillis());
    } finally {
      IOUtils.closeAll(held);
    }
  }
}

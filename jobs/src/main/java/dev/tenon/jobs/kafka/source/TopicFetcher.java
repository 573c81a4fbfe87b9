package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.source.poll.PartitionBatch;
import dev.tenon.jobs.kafka.source.poll.PartitionPoller;
import dev.tenon.jobs.kafka.source.time.SourceClock;
import dev.tenon.jobs.status.PartitionState;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Polls and decodes a subtask's partitions on a thread of its own, until that is interrupted. */
final class TopicFetcher implements Runnable {
  /** How long a broker holds a fetch that has nothing to return. Records end the wait at once. */
  private static final Duration FETCH_WAIT = Duration.ofSeconds(2);

  /** A partition that is resumed waits for the fetch of the others that is under way. */
  private static final Duration FETCH_WAIT_IF_PAUSING = Duration.ofMillis(100);

  /**
   * Readings, and where the subtask stands after them.
   *
   * @param splits of the partitions that moved
   * @param partitions all of them
   */
  record Fetch(
      PollResult readings,
      List<TopicSplit> splits,
      List<PartitionReport> partitions,
      Volume volume) {}

  /**
   * How much a poll brought.
   *
   * @param stamp the Kafka timestamp of its last record, if it had one
   */
  record Volume(int records, long bytes, long stamp, long fetchedAt) {
    static Volume of(List<PartitionBatch> polled) {
      int records = 0;
      long bytes = 0;
      long stamp = ConsumerRecord.NO_TIMESTAMP;
      for (PartitionBatch batch : polled) {
        records += batch.records().size();
        bytes += batch.bytes();
        if (!batch.records().isEmpty()) {
          stamp = batch.records().get(batch.records().size() - 1).timestamp();
        }
      }
      return new Volume(records, bytes, stamp, System.currentTimeMillis());
    }
  }

  private final TopicInput input;
  private final SharedClients brokers;
  private final @Nullable SourceClock clock;
  private final PartitionPoller poller;
  private final Queue<TopicSplit> added = new ConcurrentLinkedQueue<>();
  private final FutureCompletingBlockingQueue<Fetch> fetched =
      new FutureCompletingBlockingQueue<>(2);
  private final List<PartitionCursor> cursors = new ArrayList<>();
  private final ReadProgress progress = new ReadProgress();
  private volatile @Nullable Throwable failure;

  private boolean topicAwaited;
  private boolean loaded;
  private PollResult last =
      new PollResult(new ChangeBlock(0), List.of(), Long.MIN_VALUE, Long.MIN_VALUE, false);
  private List<PartitionReport> reported = List.of();

  TopicFetcher(TopicInput input, SharedClients brokers, @Nullable SourceClock clock) {
    this.input = input;
    this.brokers = brokers;
    this.clock = clock;
    this.poller = new PartitionPoller(this::newConsumer, brokers.consumer(), SharedClients::now);
    this.topicAwaited = input.extent().id() == null;
  }

  void add(TopicSplit split) {
    added.add(split);
    poller.wake();
  }

  /** The next fetch if there is one. Called by the task, which learns of a failure here. */
  @Nullable Fetch next() {
    Fetch fetch = fetched.poll();
    Throwable cause = failure;
    if (cause instanceof OffsetOutOfRangeException gone) {
      Map.Entry<TopicPartition, Long> first =
          gone.offsetOutOfRangePartitions().entrySet().iterator().next();
      throw new SuppressRestartsException(
          LostInput.offset(input.step().name(), first.getKey(), first.getValue()));
    }
    if (cause != null) {
      throw input.clients().taskFailure("read topic " + input.topic(), cause);
    }
    return fetch;
  }

  CompletableFuture<Void> available() {
    return failure == null
        ? fetched.getAvailabilityFuture()
        : CompletableFuture.completedFuture(null);
  }

  @Override
  public void run() {
    try {
      while (!Thread.currentThread().isInterrupted()) {
        takeAddedPartitions();
        fetch();
      }
    } catch (Throwable e) {
      failure = e;
      fetched.notifyAvailable();
    } finally {
      Thread.interrupted();
      poller.close();
    }
  }

  private Consumer<byte[], byte[]> newConsumer() {
    return input
        .clients()
        .consumer(clock != null && cursors.size() > 1 ? FETCH_WAIT_IF_PAUSING : FETCH_WAIT);
  }

  /** How long the subtask has nothing to do unless records come. */
  private Duration patience() {
    if (!loaded || (clock != null && !clock.isAsleep())) {
      return Duration.ofMillis(SourceClock.BEAT_MILLIS);
    }
    return clock != null || input.tellsProgress()
        ? Duration.ofMillis(SourceClock.SLEEPING_BEAT_MILLIS)
        : Duration.ofDays(1);
  }

  private void takeAddedPartitions() {
    for (TopicSplit split = added.poll(); split != null; split = added.poll()) {
      PartitionCursor cursor = new PartitionCursor(input, split);
      cursor.open(brokers.topics());
      cursors.add(cursor);
    }
  }

  private void fetch() throws InterruptedException {
    List<PartitionBatch> batches = poller.poll(cursors, patience());
    Volume volume = Volume.of(batches);
    ChangeBlock changes = new ChangeBlock(volume.records());
    List<Reject> rejects = new ArrayList<>();
    for (int index = 0; index < cursors.size(); index++) {
      cursors.get(index).read(batches.get(index), changes, rejects);
    }
    if (!loaded && cursors.stream().allMatch(PartitionCursor::isLoaded)) {
      loaded = true;
      changes.add(Change.LOADED);
    }
    PollResult readings = timed(changes, rejects);
    List<TopicSplit> moved = new ArrayList<>();
    cursors.forEach(cursor -> cursor.splitIfMoved().ifPresent(moved::add));
    List<PartitionReport> partitions = report();
    boolean timeChanged =
        readings.watermark() != last.watermark()
            || readings.strictWatermark() != last.strictWatermark()
            || readings.idle() != last.idle();
    if (timeChanged || !moved.isEmpty() || !changes.isEmpty() || !partitions.equals(reported)) {
      fetched.put(0, new Fetch(readings, moved, partitions, volume));
      last = readings;
      reported = partitions;
    }
  }

  private PollResult timed(ChangeBlock changes, List<Reject> rejects) {
    if (input.tellsProgress()) {
      long readUpTo =
          progress.advance(
              cursors,
              partitions -> brokers.ask(topics -> topics.committedEnds(partitions), Map.of()),
              System.currentTimeMillis());
      return new PollResult(changes, rejects, readUpTo, Long.MIN_VALUE, false);
    }
    if (clock == null) {
      return new PollResult(changes, rejects, Long.MIN_VALUE, Long.MIN_VALUE, true);
    }
    // A topic that has just been made has records before its partitions are handed out.
    if (topicAwaited
        && !clock.isAsleep()
        && brokers.ask(topics -> topics.exists(input.topic()), false)) {
      topicAwaited = false;
      clock.standUntil(SharedClients.now() + 2 * TopicWatch.EVERY_MILLIS);
    }
    clock.advance(cursors, SharedClients.now());
    long strict = topicAwaited ? Long.MIN_VALUE : clock.strictWatermark();
    return new PollResult(changes, rejects, clock.watermark(), strict, clock.isAsleep());
  }

  private List<PartitionReport> report() {
    List<PartitionReport> partitions = new ArrayList<>(cursors.size());
    for (int index = 0; index < cursors.size(); index++) {
      PartitionCursor cursor = cursors.get(index);
      partitions.add(
          new PartitionReport(
              cursor.partition().partition(),
              cursor.offset(),
              cursor.behind(),
              clock == null ? cursor.newest() : clock.watermark(index),
              clock == null ? PartitionState.ACTIVE : clock.flow(index)));
    }
    return partitions;
  }
}

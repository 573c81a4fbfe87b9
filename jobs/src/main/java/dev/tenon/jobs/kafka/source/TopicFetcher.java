package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.status.PartitionState;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.TimeUnit;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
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
    static Volume of(ConsumerRecords<byte[], byte[]> polled) {
      long bytes = 0;
      long stamp = ConsumerRecord.NO_TIMESTAMP;
      for (ConsumerRecord<byte[], byte[]> record : polled) {
        bytes +=
            Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
        stamp = record.timestamp();
      }
      return new Volume(polled.count(), bytes, stamp, System.currentTimeMillis());
    }
  }

  private final TopicInput input;
  private final SharedAdmin brokers;
  private final @Nullable SourceClock clock;
  private final BlockingDeque<TopicSplit> added = new LinkedBlockingDeque<>();
  private final FutureCompletingBlockingQueue<Fetch> fetched =
      new FutureCompletingBlockingQueue<>(2);
  private final List<PartitionCursor> cursors = new ArrayList<>();
  private final ReadProgress progress = new ReadProgress();
  private volatile @Nullable Throwable failure;
  private @Nullable Consumer<byte[], byte[]> consumer;
  private boolean topicAwaited;
  private boolean loaded;
  private PollResult last =
      new PollResult(List.of(), List.of(), Long.MIN_VALUE, Long.MIN_VALUE, false);
  private List<PartitionReport> reported = List.of();

  TopicFetcher(TopicInput input, SharedAdmin brokers, @Nullable SourceClock clock) {
    this.input = input;
    this.brokers = brokers;
    this.clock = clock;
    this.topicAwaited = input.extent().id() == null;
  }

  void add(TopicSplit split) {
    added.add(split);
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
      closeConsumer();
    }
  }

  private void closeConsumer() {
    if (consumer != null) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  /** How long the subtask has nothing to do unless records come. */
  private Duration patience() {
    if (!loaded || (clock != null && !clock.isAsleep())) {
      return Duration.ofMillis(SourceClock.BEAT_MILLIS);
    }
    return Duration.ofMillis(
        clock != null || input.tellsProgress()
            ? SourceClock.SLEEPING_BEAT_MILLIS
            : TopicWatch.EVERY_MILLIS / 2);
  }

  private void takeAddedPartitions() {
    int known = cursors.size();
    for (TopicSplit split = added.poll(); split != null; split = added.poll()) {
      cursors.add(new PartitionCursor(input, split));
    }
    if (cursors.size() > known) {
      // A new consumer, since the old one may have a long wait under way.
      closeConsumer();
      consumer =
          input
              .clients()
              .consumer(clock != null && cursors.size() > 1 ? FETCH_WAIT_IF_PAUSING : FETCH_WAIT);
      consumer.assign(cursors.stream().map(PartitionCursor::partition).toList());
      for (PartitionCursor cursor : cursors) {
        cursor.readWith(consumer);
      }
      cursors.subList(known, cursors.size()).forEach(PartitionCursor::open);
    }
  }

  private void fetch() throws InterruptedException {
    ConsumerRecords<byte[], byte[]> records = ConsumerRecords.empty();
    if (consumer == null) {
      Optional.ofNullable(added.poll(patience().toMillis(), TimeUnit.MILLISECONDS))
          .ifPresent(added::addFirst);
    } else {
      records = consumer.poll(patience());
    }
    Volume volume = Volume.of(records);
    List<Change> changes = new ArrayList<>();
    List<Reject> rejects = new ArrayList<>();
    for (PartitionCursor cursor : cursors) {
      cursor.read(records.records(cursor.partition()), changes, rejects);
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

  private PollResult timed(List<Change> changes, List<Reject> rejects) {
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
      clock.standUntil(SharedAdmin.now() + 2 * TopicWatch.EVERY_MILLIS);
    }
    clock.advance(cursors, SharedAdmin.now());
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

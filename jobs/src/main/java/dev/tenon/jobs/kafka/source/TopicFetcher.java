package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.Topics;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Polls and decodes a subtask's partitions on a thread of its own, until that is interrupted. */
final class TopicFetcher implements Runnable {
  private static final Duration POLL = Duration.ofMillis(SourceClock.BEAT_MILLIS);

  /** Readings, and where the partitions that moved stand after them. */
  record Fetch(Readings readings, List<TopicSplit> splits) {}

  private final TopicInput input;
  private final @Nullable SourceClock clock;
  private final Queue<TopicSplit> added = new ConcurrentLinkedQueue<>();
  private final FutureCompletingBlockingQueue<Fetch> fetched =
      new FutureCompletingBlockingQueue<>(2);
  private final List<PartitionCursor> cursors = new ArrayList<>();
  private final ReadProgress progress = new ReadProgress();
  private volatile @Nullable Throwable failure;
  private boolean topicAwaited;
  private boolean loaded;
  private Readings last = new Readings(List.of(), List.of(), Long.MIN_VALUE, false);

  TopicFetcher(TopicInput input, @Nullable SourceClock clock) {
    this.input = input;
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
    try (Connection kafka = new Connection(input.clients())) {
      while (!Thread.currentThread().isInterrupted()) {
        takeAddedPartitions(kafka);
        fetch(kafka);
      }
    } catch (Throwable e) {
      failure = e;
      fetched.notifyAvailable();
    }
  }

  private void takeAddedPartitions(Connection kafka) {
    int known = cursors.size();
    for (TopicSplit split = added.poll(); split != null; split = added.poll()) {
      cursors.add(new PartitionCursor(input, split));
    }
    if (cursors.size() > known) {
      Consumer<byte[], byte[]> consumer = kafka.consumer();
      consumer.assign(cursors.stream().map(PartitionCursor::partition).toList());
      cursors.subList(known, cursors.size()).forEach(cursor -> cursor.open(consumer));
    }
  }

  private void fetch(Connection kafka) throws IOException, InterruptedException {
    List<Change> changes = new ArrayList<>();
    List<Reject> rejects = new ArrayList<>();
    List<TopicSplit> moved = new ArrayList<>();
    if (cursors.isEmpty()) {
      Thread.sleep(POLL.toMillis());
    } else {
      ConsumerRecords<byte[], byte[]> records = kafka.consumer().poll(POLL);
      for (PartitionCursor cursor : cursors) {
        if (cursor.read(records.records(cursor.partition()), changes, rejects)) {
          moved.add(cursor.split());
        }
      }
    }
    if (!loaded && cursors.stream().allMatch(PartitionCursor::isLoaded)) {
      loaded = true;
      changes.add(Change.LOADED);
    }
    Readings readings;
    if (input.tellsProgress()) {
      long readUpTo =
          progress.advance(
              cursors,
              partitions -> kafka.ask(topics -> topics.committedEnds(partitions), Map.of()),
              System.currentTimeMillis());
      readings = new Readings(changes, rejects, readUpTo, false);
    } else if (clock == null) {
      readings = new Readings(changes, rejects, Long.MIN_VALUE, true);
    } else {
      long now = TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
      // A topic that has just been made has records before its partitions are handed out.
      if (topicAwaited && kafka.ask(topics -> topics.exists(input.topic()), false)) {
        topicAwaited = false;
        clock.standUntil(now + 2 * TopicEnumerator.LOOK_EVERY_MILLIS);
      }
      clock.advance(
          cursors, partitions -> kafka.ask(topics -> topics.ends(partitions), Map.of()), now);
      readings = new Readings(changes, rejects, clock.watermark(), clock.isAsleep());
    }
    boolean timeChanged =
        readings.watermark() != last.watermark() || readings.idle() != last.idle();
    if (timeChanged || !moved.isEmpty() || !changes.isEmpty()) {
      fetched.put(0, new Fetch(readings, moved));
      last = readings;
    }
  }

  /** The subtask's clients, each made when it is first needed. */
  private static final class Connection implements AutoCloseable {
    private final KafkaClients clients;
    private @Nullable Consumer<byte[], byte[]> consumer;
    private @Nullable Topics topics;

    Connection(KafkaClients clients) {
      this.clients = clients;
    }

    Consumer<byte[], byte[]> consumer() {
      if (consumer == null) {
        consumer = clients.consumer();
      }
      return consumer;
    }

    /** An outage is not silence, so {@code unanswered} must confirm nothing. */
    <T> T ask(Function<Topics, T> question, T unanswered) {
      if (topics == null) {
        topics = clients.topics();
      }
      try {
        return question.apply(topics);
      } catch (UserException outage) {
        return unanswered;
      }
    }

    @Override
    public void close() {
      Thread.interrupted();
      if (topics != null) {
        topics.close();
      }
      if (consumer != null) {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
      }
    }
  }
}

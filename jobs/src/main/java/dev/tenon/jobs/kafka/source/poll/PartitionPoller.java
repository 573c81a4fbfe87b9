package dev.tenon.jobs.kafka.source.poll;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Gets the records of a subtask's partitions. It has a consumer of its own until they fall silent,
 * and then uses the {@link SharedConsumer} for as long as it keeps up. Pausing or seeking there
 * would wait for a fetch that is under way for other tables.
 */
public final class PartitionPoller implements AutoCloseable {
  static final long SILENT_MILLIS = 3000;

  /** The own consumer listens on until the shared one is sure to, so that no record waits. */
  static final long OVERLAP_MILLIS = 2 * SharedConsumer.FETCH_WAIT.toMillis();

  /** The own consumer cannot be woken, so its polls are short. */
  private static final Duration LONGEST_POLL = Duration.ofMillis(500);

  /** A partition that is being read. */
  public interface Partition {
    TopicPartition partition();

    /** The next offset to read. */
    long offset();

    boolean isPaused();

    boolean hasBacklog();
  }

  private final Supplier<Consumer<byte[], byte[]>> consumers;
  private final SharedConsumer shared;
  private final LongSupplier clock;
  private final Semaphore news = new Semaphore(0);

  /** Where the consumer stands in each partition. */
  private final Map<TopicPartition, Long> positions = new HashMap<>();

  private @Nullable Consumer<byte[], byte[]> own;
  private SharedConsumer.@Nullable Subscription subscription;
  private long silentSince;
  private long subscribedAt;

  /** The clock is in milliseconds, and never jumps. */
  public PartitionPoller(
      Supplier<Consumer<byte[], byte[]>> consumers, SharedConsumer shared, LongSupplier clock) {
    this.consumers = consumers;
    this.shared = shared;
    this.clock = clock;
  }

  /** Ends a wait in {@link #poll} soon. Any thread may call it. */
  public void wake() {
    news.release();
  }

  /**
   * Returns a batch for each partition, once any has news or the patience is over.
   *
   * @param partitions those of the last call, and any new ones
   */
  public List<PartitionBatch> poll(List<? extends Partition> partitions, Duration patience)
      throws InterruptedException {
    if (partitions.isEmpty()) {
      await(patience);
      return List.of();
    }
    // A new consumer, since the old one may have a long wait under way.
    if (partitions.size() > positions.size()) {
      close();
    }
    List<PartitionBatch> batches =
        own == null && subscription != null ? pollShared(subscription, partitions, patience) : null;
    if (batches == null) {
      batches = pollOwn(partitions, patience);
    }
    boolean silent = true;
    for (int index = 0; index < partitions.size(); index++) {
      Partition read = partitions.get(index);
      positions.put(read.partition(), batches.get(index).next());
      silent &=
          batches.get(index).next() == read.offset() && !read.hasBacklog() && !read.isPaused();
    }
    if (own != null) {
      moveToSharedIf(silent);
    }
    return batches;
  }

  /** Null if the shared consumer no longer serves. */
  private @Nullable List<PartitionBatch> pollShared(
      SharedConsumer.Subscription from, List<? extends Partition> partitions, Duration patience)
      throws InterruptedException {
    if (partitions.stream().anyMatch(read -> read.isPaused() || hasJumped(read))) {
      return null;
    }
    Map<TopicPartition, PartitionBatch> polled = from.take();
    if (polled != null && polled.isEmpty()) {
      await(patience);
      polled = from.take();
    }
    if (polled == null) {
      return null;
    }
    List<PartitionBatch> batches = new ArrayList<>(partitions.size());
    for (Partition read : partitions) {
      batches.add(polled.getOrDefault(read.partition(), PartitionBatch.none(read.offset())));
    }
    return batches;
  }

  private List<PartitionBatch> pollOwn(List<? extends Partition> partitions, Duration patience) {
    if (own == null) {
      close();
      own = consumers.get();
      own.assign(partitions.stream().map(Partition::partition).toList());
      silentSince = clock.getAsLong();
    }
    Consumer<byte[], byte[]> consumer = own;
    Set<TopicPartition> paused = consumer.paused();
    for (Partition read : partitions) {
      if (hasJumped(read)) {
        consumer.seek(read.partition(), read.offset());
      }
      if (read.isPaused() && !paused.contains(read.partition())) {
        consumer.pause(List.of(read.partition()));
      } else if (!read.isPaused() && paused.contains(read.partition())) {
        consumer.resume(List.of(read.partition()));
      }
    }
    ConsumerRecords<byte[], byte[]> polled =
        consumer.poll(patience.compareTo(LONGEST_POLL) < 0 ? patience : LONGEST_POLL);
    List<PartitionBatch> batches = new ArrayList<>(partitions.size());
    for (Partition read : partitions) {
      batches.add(PartitionBatch.of(consumer, polled, read.partition(), read.offset()));
    }
    return batches;
  }

  private boolean hasJumped(Partition read) {
    return read.offset() != positions.getOrDefault(read.partition(), -1L);
  }

  private void moveToSharedIf(boolean silent) {
    long now = clock.getAsLong();
    if (!silent) {
      silentSince = now;
      unsubscribe();
    } else if (subscription == null && now - silentSince >= SILENT_MILLIS) {
      subscription = shared.subscribe(positions, this::wake);
      subscribedAt = now;
    } else if (subscription != null && now - subscribedAt >= OVERLAP_MILLIS) {
      closeOwn();
    }
  }

  private void await(Duration patience) throws InterruptedException {
    if (news.tryAcquire(patience.toMillis(), TimeUnit.MILLISECONDS)) {
      news.drainPermits();
    }
  }

  private void unsubscribe() {
    if (subscription != null) {
      subscription.close();
      subscription = null;
    }
  }

  private void closeOwn() {
    if (own != null) {
      own.close(CloseOptions.timeout(Duration.ZERO));
      own = null;
    }
  }

  /** The next poll starts afresh. */
  @Override
  public void close() {
    unsubscribe();
    closeOwn();
    positions.clear();
  }
}

package dev.tenon.jobs.kafka.source.poll;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one consumer of all subtasks in a process that keep up with their partitions. It never waits
 * for any of them. A subtask that falls behind loses its subscription, and goes on with a consumer
 * of its own. After a failure all do, so that it reaches only those that it concerns.
 */
public final class SharedConsumer {
  private static final Logger LOG = LoggerFactory.getLogger(SharedConsumer.class);

  /** How long a broker holds an empty fetch, and so how long a new subscriber may go unheard. */
  public static final Duration FETCH_WAIT = Duration.ofMillis(500);

  /** How much a subscriber may leave untaken. */
  private static final long WAITING_BYTES = 1 << 20;

  private static final int RECORD_OVERHEAD = 200;

  private final Supplier<Consumer<byte[], byte[]>> consumers;
  private final Map<TopicPartition, Subscription> subscriptions = new HashMap<>();
  private @Nullable Consumer<byte[], byte[]> consumer;
  private boolean changed;

  public SharedConsumer(Supplier<Consumer<byte[], byte[]>> consumers) {
    this.consumers = consumers;
  }

  /**
   * Starts to read partitions from some offsets. Null if another table has one of them here.
   *
   * @param onNews is called when the subscription has a poll to take, or has ended
   */
  synchronized @Nullable Subscription subscribe(
      Map<TopicPartition, Long> offsets, Runnable onNews) {
    if (!Collections.disjoint(subscriptions.keySet(), offsets.keySet())) {
      return null;
    }
    if (consumer == null) {
      Consumer<byte[], byte[]> own = consumers.get();
      consumer = own;
      Thread thread = new Thread(() -> keepPolling(own), "tenon-shared-consumer");
      thread.setDaemon(true);
      thread.start();
    }
    Subscription subscription = new Subscription(offsets, onNews);
    offsets.keySet().forEach(partition -> subscriptions.put(partition, subscription));
    reassign();
    return subscription;
  }

  private void reassign() {
    changed = true;
    requireNonNull(consumer).wakeup();
  }

  private void keepPolling(Consumer<byte[], byte[]> own) {
    try {
      while (assign(own)) {
        ConsumerRecords<byte[], byte[]> polled;
        try {
          polled = own.poll(Duration.ofHours(1));
        } catch (WakeupException subscriptionsChanged) {
          continue;
        }
        deliver(own, polled);
      }
    } catch (RuntimeException | Error e) {
      LOG.info("The tables go on with consumers of their own", e);
      synchronized (this) {
        List.copyOf(subscriptions.values()).forEach(Subscription::close);
        consumer = null;
      }
    } finally {
      own.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  /** False once nobody is left. */
  private synchronized boolean assign(Consumer<byte[], byte[]> own) {
    if (subscriptions.isEmpty()) {
      consumer = null;
      return false;
    }
    if (changed) {
      changed = false;
      own.assign(Set.copyOf(subscriptions.keySet()));
      for (Subscription subscription : subscriptions.values()) {
        if (!subscription.begun) {
          subscription.begun = true;
          subscription.offsets.forEach(own::seek);
        }
      }
    }
    return true;
  }

  private synchronized void deliver(
      Consumer<byte[], byte[]> own, ConsumerRecords<byte[], byte[]> polled) {
    for (Subscription subscription : Set.copyOf(subscriptions.values())) {
      // One that has not begun was made during the poll.
      if (subscription.begun) {
        subscription.read(own, polled);
      }
    }
  }

  /** One subtask's partitions, and what has been read of them. */
  final class Subscription implements AutoCloseable {
    private final Map<TopicPartition, Long> offsets;
    private final Runnable onNews;
    private final Queue<Map<TopicPartition, PartitionBatch>> polls = new ArrayDeque<>();
    private long waiting;
    private boolean begun;
    private boolean ended;

    private Subscription(Map<TopicPartition, Long> offsets, Runnable onNews) {
      this.offsets = new HashMap<>(offsets);
      this.onNews = onNews;
    }

    private void read(Consumer<byte[], byte[]> own, ConsumerRecords<byte[], byte[]> polled) {
      Map<TopicPartition, PartitionBatch> moved = new HashMap<>();
      boolean behind = waiting > WAITING_BYTES;
      for (Map.Entry<TopicPartition, Long> offset : offsets.entrySet()) {
        PartitionBatch batch = PartitionBatch.of(own, polled, offset.getKey(), offset.getValue());
        if (batch.next() != offset.getValue()) {
          offset.setValue(batch.next());
          moved.put(offset.getKey(), batch);
          waiting += weight(batch);
          behind |= batch.lag().orElse(0) > 0;
        }
      }
      if (!moved.isEmpty()) {
        polls.add(moved);
        onNews.run();
        if (behind) {
          close();
        }
      }
    }

    private static long weight(PartitionBatch batch) {
      return batch.bytes() + RECORD_OVERHEAD * (1L + batch.records().size());
    }

    /** The oldest poll that has not been taken, or an empty one. Null if none is to come. */
    @Nullable Map<TopicPartition, PartitionBatch> take() {
      synchronized (SharedConsumer.this) {
        Map<TopicPartition, PartitionBatch> poll = polls.poll();
        if (poll == null) {
          return ended ? null : Map.of();
        }
        poll.values().forEach(batch -> waiting -= weight(batch));
        return poll;
      }
    }

    @Override
    public void close() {
      synchronized (SharedConsumer.this) {
        if (!ended) {
          ended = true;
          subscriptions.keySet().removeAll(offsets.keySet());
          reassign();
          onNews.run();
        }
      }
    }
  }
}

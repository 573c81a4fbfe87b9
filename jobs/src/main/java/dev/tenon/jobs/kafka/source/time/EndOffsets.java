package dev.tenon.jobs.kafka.source.time;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where partitions end, open transactions included, and since when their brokers have answered. A
 * question about all of them goes out every second, so a gap in the answers is an outage of the
 * broker, the network or this process. No call blocks.
 */
public final class EndOffsets {
  public static final long HEARTBEAT_MILLIS = 1000;
  private static final long OUTAGE_MILLIS = 2500;

  /**
   * The last answer about a partition.
   *
   * @param heardSince since when there has been no outage
   */
  record Answer(long end, long askedAt, long answeredAt, long heardSince) {}

  private final Function<List<TopicPartition>, Function<TopicPartition, CompletionStage<Long>>>
      brokers;
  private final LongSupplier clock;
  private final Map<TopicPartition, Integer> watchers = new HashMap<>();
  private final Map<TopicPartition, Answer> answers = new HashMap<>();
  private final Set<TopicPartition> unanswered = new HashSet<>();

  /** The clock is in milliseconds, and never jumps. */
  public EndOffsets(
      Function<List<TopicPartition>, Function<TopicPartition, CompletionStage<Long>>> brokers,
      LongSupplier clock) {
    this.brokers = brokers;
    this.clock = clock;
  }

  synchronized void watch(TopicPartition partition) {
    watchers.merge(partition, 1, Integer::sum);
    ask(List.of(partition));
  }

  synchronized void unwatch(TopicPartition partition) {
    if (watchers.merge(partition, -1, Integer::sum) == 0) {
      watchers.remove(partition);
      answers.remove(partition);
    }
  }

  public synchronized void heartbeat() {
    ask(watchers.keySet());
  }

  /** Asks now, about those partitions for which no question is under way. */
  synchronized void ask(Collection<TopicPartition> partitions) {
    List<TopicPartition> asked =
        partitions.stream().filter(partition -> !unanswered.contains(partition)).toList();
    if (asked.isEmpty()) {
      return;
    }
    long askedAt = clock.getAsLong();
    Function<TopicPartition, CompletionStage<Long>> ends = brokers.apply(asked);
    unanswered.addAll(asked);
    for (TopicPartition partition : asked) {
      ends.apply(partition).whenComplete((end, failure) -> take(partition, end, askedAt));
    }
  }

  synchronized @Nullable Answer latest(TopicPartition partition) {
    return answers.get(partition);
  }

  private synchronized void take(TopicPartition partition, @Nullable Long end, long askedAt) {
    unanswered.remove(partition);
    if (end != null && watchers.containsKey(partition)) {
      long now = clock.getAsLong();
      Answer last = answers.get(partition);
      long since = last == null || now - last.answeredAt > OUTAGE_MILLIS ? now : last.heardSince;
      answers.put(partition, new Answer(end, askedAt, now, since));
    }
  }
}

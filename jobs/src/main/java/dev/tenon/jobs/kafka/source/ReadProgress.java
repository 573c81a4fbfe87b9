package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.source.time.SourceClock;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The latest time of the wall clock at which a subtask's partitions held nothing that is unread.
 */
final class ReadProgress {
  private static final long ASK_EVERY_MILLIS = 500;

  private long readUpTo = Long.MIN_VALUE;
  private long askedAt;
  private @Nullable Map<TopicPartition, Long> goal;

  /** Takes note of what has been read, and returns that time. */
  long advance(
      List<? extends SourceClock.Partition> partitions,
      Function<List<TopicPartition>, Map<TopicPartition, Long>> ends,
      long now) {
    if (goal == null && now - askedAt >= ASK_EVERY_MILLIS) {
      askedAt = now;
      goal =
          partitions.isEmpty()
              ? Map.of()
              : ends.apply(partitions.stream().map(SourceClock.Partition::partition).toList());
    }
    Map<TopicPartition, Long> wanted = goal;
    if (wanted == null || wanted.size() < partitions.size()) {
      goal = null;
    } else if (partitions.stream()
        .allMatch(read -> read.offset() >= wanted.getOrDefault(read.partition(), 0L))) {
      readUpTo = askedAt;
      goal = null;
    }
    return readUpTo;
  }
}

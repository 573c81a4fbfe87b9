package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.run.Terminal;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits a subtask's offsets to a consumer group when a checkpoint has them. That is for tools
 * that show lag: nothing reads them back, and a refused commit is a warning.
 */
final class OffsetCommits {
  private static final Logger LOG = LoggerFactory.getLogger(OffsetCommits.class);

  /** Brokers forget the offsets of a group without members unless they are committed again. */
  private static final long REPEAT_MILLIS = 60_000;

  private static final long LAST_COMMIT_MILLIS = 2000;

  private final TopicAdmin topics;
  private final String group;
  private final SourceMetrics metrics;
  private final NavigableMap<Long, Map<TopicPartition, Long>> byCheckpoint = new TreeMap<>();
  private Map<TopicPartition, Long> sent = Map.of();
  private long sentAt;

  /** Whether the last commit was taken. */
  private CompletableFuture<Boolean> commit = CompletableFuture.completedFuture(true);

  OffsetCommits(TopicAdmin topics, String group, SourceMetrics metrics) {
    this.topics = topics;
    this.group = group;
    this.metrics = metrics;
  }

  void snapshot(long checkpoint, Map<TopicPartition, Long> offsets) {
    byCheckpoint.put(checkpoint, offsets);
  }

  void completed(long checkpoint) {
    Map<TopicPartition, Long> offsets = byCheckpoint.getOrDefault(checkpoint, Map.of());
    byCheckpoint.headMap(checkpoint, true).clear();
    if (offsets.isEmpty() || !commit.isDone()) {
      return;
    }
    boolean lastTaken = commit.join();
    if (lastTaken && offsets.equals(sent) && SharedClients.now() - sentAt < REPEAT_MILLIS) {
      return;
    }
    sent = offsets;
    sentAt = SharedClients.now();
    Map<TopicPartition, OffsetAndMetadata> wanted = new HashMap<>();
    offsets.forEach((partition, offset) -> wanted.put(partition, new OffsetAndMetadata(offset)));
    CompletableFuture<Boolean> taken = new CompletableFuture<>();
    commit = taken;
    Future<Void> unused =
        topics
            .admin()
            .alterConsumerGroupOffsets(group, wanted)
            .all()
            .whenComplete(
                (done, failure) -> {
                  if (failure == null) {
                    metrics.committed(offsets);
                  } else {
                    refused(failure, lastTaken);
                  }
                  taken.complete(failure == null);
                });
  }

  private void refused(Throwable failure, boolean first) {
    metrics.commitFailed();
    if (first) {
      LOG.warn(
          Terminal.printable(
              "cannot commit offsets to the group %s, so lag tools show old ones: %s"
                  .formatted(
                      group, ExceptionUtils.stripCompletionException(failure).getMessage())));
    }
  }

  /** Gives the commit of a last savepoint a moment to arrive. */
  void awaitLast() {
    commit.completeOnTimeout(false, LAST_COMMIT_MILLIS, TimeUnit.MILLISECONDS).join();
  }
}

package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.SharedResources;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.schemas.UserException;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** The one admin client, and its timer, of all sources in a process that read one Kafka cluster. */
final class SharedAdmin {
  private static final SharedResources<SharedAdmin> SHARED =
      new SharedResources<>(SharedAdmin::close);

  private final TopicAdmin topics;
  private final EndOffsets ends = new EndOffsets(this::listEnds, SharedAdmin::now);
  private final TopicWatch watch;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("tenon-brokers"));

  private SharedAdmin(KafkaClients clients) {
    topics = clients.topics();
    watch = new TopicWatch(clients, topics);
    every(TopicWatch.EVERY_MILLIS, watch::look);
    every(EndOffsets.HEARTBEAT_MILLIS, ends::heartbeat);
  }

  private void every(long millis, Runnable work) {
    ScheduledFuture<?> unused =
        timer.scheduleWithFixedDelay(work, millis, millis, TimeUnit.MILLISECONDS);
  }

  static SharedResources.Lease<SharedAdmin> lease(KafkaClients clients) {
    return SHARED.lease(clients.adminProperties(), () -> new SharedAdmin(clients));
  }

  /** The clock of {@link #ends}. */
  static long now() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  TopicAdmin topics() {
    return topics;
  }

  TopicWatch watch() {
    return watch;
  }

  EndOffsets ends() {
    return ends;
  }

  /** An outage is not silence, so {@code unanswered} must confirm nothing. */
  <T> T ask(Function<TopicAdmin, T> question, T unanswered) {
    try {
      return question.apply(topics);
    } catch (UserException outage) {
      return unanswered;
    }
  }

  private Function<TopicPartition, CompletionStage<Long>> listEnds(List<TopicPartition> asked) {
    ListOffsetsResult result =
        topics
            .admin()
            .listOffsets(
                asked.stream().collect(Collectors.toMap(same -> same, any -> OffsetSpec.latest())));
    return partition ->
        result.partitionResult(partition).thenApply(end -> end.offset()).toCompletionStage();
  }

  private void close() {
    timer.shutdownNow();
    topics.close();
  }
}

package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.Shared;
import dev.tenon.jobs.kafka.Topics;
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
final class Brokers {
  private static final Shared<Brokers> SHARED = new Shared<>(Brokers::close);

  private final Topics topics;
  private final EndOffsets ends = new EndOffsets(this::listEnds, Brokers::now);
  private final TopicWatch watch;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("tenon-brokers"));

  private Brokers(KafkaClients clients) {
    topics = clients.topics();
    watch = new TopicWatch(clients, topics);
    every(TopicWatch.EVERY_MILLIS, watch::look);
    every(EndOffsets.HEARTBEAT_MILLIS, ends::heartbeat);
  }

  private void every(long millis, Runnable work) {
    ScheduledFuture<?> unused =
        timer.scheduleWithFixedDelay(work, millis, millis, TimeUnit.MILLISECONDS);
  }

  static Shared.Lease<Brokers> lease(KafkaClients clients) {
    return SHARED.lease(clients.adminProperties(), () -> new Brokers(clients));
  }

  /** The clock of {@link #ends}. */
  static long now() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  Topics topics() {
    return topics;
  }

  TopicWatch watch() {
    return watch;
  }

  EndOffsets ends() {
    return ends;
  }

  /** An outage is not silence, so {@code unanswered} must confirm nothing. */
  <T> T ask(Function<Topics, T> question, T unanswered) {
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

package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.SharedResources;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.source.poll.SharedConsumer;
import dev.tenon.jobs.kafka.source.time.EndOffsets;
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

/**
 * The admin client, timer and consumer that all sources in a process share for one Kafka cluster.
 */
final class SharedClients {
  private static final SharedResources<SharedClients> SHARED =
      new SharedResources<>(SharedClients::close);

  private final TopicAdmin topics;
  private final EndOffsets ends = new EndOffsets(this::listEnds, SharedClients::now);
  private final TopicWatch watch;
  private final SharedConsumer consumer;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("tenon-brokers"));

  private SharedClients(KafkaClients clients) {
    topics = clients.topics();
    watch = new TopicWatch(clients, topics);
    consumer = new SharedConsumer(() -> clients.consumer(SharedConsumer.FETCH_WAIT));
    every(TopicWatch.EVERY_MILLIS, watch::look);
    every(EndOffsets.HEARTBEAT_MILLIS, ends::heartbeat);
  }

  private void every(long millis, Runnable work) {
    ScheduledFuture<?> unused =
        timer.scheduleWithFixedDelay(work, millis, millis, TimeUnit.MILLISECONDS);
  }

  static SharedResources.Lease<SharedClients> lease(KafkaClients clients) {
    return SHARED.lease(clients.adminProperties(), () -> new SharedClients(clients));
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

  SharedConsumer consumer() {
    return consumer;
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

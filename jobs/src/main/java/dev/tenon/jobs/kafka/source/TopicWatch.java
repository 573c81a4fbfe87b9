package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks up the topics of all sources in one request, and tells each source of a change. */
final class TopicWatch {
  static final long EVERY_MILLIS = 1000;
  private static final Logger LOG = LoggerFactory.getLogger(TopicWatch.class);

  /** What tells a topic from an earlier one of its name, and how many partitions it has. */
  record Shape(String id, int partitions) {}

  private final KafkaClients clients;
  private final TopicAdmin topics;
  private final List<Watcher> watchers = new ArrayList<>();
  private Map<String, KafkaFuture<TopicDescription>> asked = Map.of();
  private boolean failed;

  TopicWatch(KafkaClients clients, TopicAdmin topics) {
    this.clients = clients;
    this.topics = topics;
  }

  /** The listener is called on the admin client's thread, first when the topic is next seen. */
  synchronized Watcher watch(String topic, Consumer<Shape> listener) {
    Watcher watcher = new Watcher(topic, listener);
    watchers.add(watcher);
    return watcher;
  }

  /** Does not wait for the answers. */
  synchronized void look() {
    if (watchers.isEmpty() || !asked.values().stream().allMatch(Future::isDone)) {
      return;
    }
    List<String> names = watchers.stream().map(watcher -> watcher.topic).distinct().toList();
    asked = topics.admin().describeTopics(names).topicNameValues();
    failed = false;
    asked.forEach(
        (topic, answer) -> {
          Future<?> unused = answer.whenComplete((found, failure) -> take(topic, found, failure));
        });
  }

  private synchronized void take(
      String topic, @Nullable TopicDescription found, @Nullable Throwable failure) {
    if (found != null) {
      Shape shape = new Shape(found.topicId().toString(), found.partitions().size());
      for (Watcher watcher : watchers) {
        if (watcher.topic.equals(topic) && !shape.equals(watcher.told)) {
          watcher.told = shape;
          watcher.listener.accept(shape);
        }
      }
    } else if (failure != null && !failed && !watchers.isEmpty()) {
      Throwable cause = ExceptionUtils.stripCompletionException(failure);
      failed = !(cause instanceof UnknownTopicOrPartitionException);
      if (failed) {
        LOG.warn(clients.failure("look up topic " + topic, cause).getMessage());
      }
    }
  }

  /** One source's interest in a topic. */
  final class Watcher implements AutoCloseable {
    private final String topic;
    private final Consumer<Shape> listener;
    private @Nullable Shape told;

    private Watcher(String topic, Consumer<Shape> listener) {
      this.topic = topic;
      this.listener = listener;
    }

    @Override
    public void close() {
      synchronized (TopicWatch.this) {
        watchers.remove(this);
      }
    }
  }
}

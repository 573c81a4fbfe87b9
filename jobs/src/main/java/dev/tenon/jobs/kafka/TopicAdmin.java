package dev.tenon.jobs.kafka;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Questions and orders to the brokers about topics. Every failure is a {@link UserException}. */
public final class TopicAdmin implements AutoCloseable {
  private static final int USUAL_RECORD_LIMIT = 1 << 20;
  private static final int RECORD_OVERHEAD = 128;

  private final KafkaClients clients;
  private final Admin admin;

  TopicAdmin(KafkaClients clients, Admin admin) {
    this.clients = clients;
    this.admin = admin;
  }

  /** What tells this Kafka cluster from any other. */
  public String clusterId() {
    return await("connect", admin.describeCluster().clusterId());
  }

  public boolean exists(String topic) {
    return describe(topic) != null;
  }

  /** A topic's partitions; a topic that does not exist is refused. */
  public List<TopicPartition> partitions(String topic) {
    return require(topic).partitions().stream()
        .map(partition -> new TopicPartition(topic, partition.partition()))
        .toList();
  }

  /** What tells a topic from an earlier one of the same name. */
  public String id(String topic) {
    return require(topic).topicId().toString();
  }

  /** Creates a topic for a log, unless it exists. The broker chooses partitions and replicas. */
  public void ensureLog(String topic) {
    ensure(topic, Map.of());
  }

  /** Creates a compacted topic for a changing table, unless it exists. */
  public void ensureCompacted(String topic) {
    ensure(topic, Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
  }

  /** The first offset that each partition still holds. */
  public Map<TopicPartition, Long> earliest(Collection<TopicPartition> partitions) {
    return offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
  }

  /** The offset after each partition's last record, whether that is committed or not. */
  public Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
    return offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
  }

  /**
   * The offset up to which each partition can be read now: its first open transaction, or its end.
   */
  public Map<TopicPartition, Long> committedEnds(Collection<TopicPartition> partitions) {
    return offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
  }

  /** Each partition's first record stamped at or after a time, or else its committed end. */
  public Map<TopicPartition, Long> from(Collection<TopicPartition> partitions, long epochMillis) {
    Map<TopicPartition, Long> found = committedEnds(partitions);
    offsets(
            partitions,
            OffsetSpec.forTimestamp(Math.max(0, epochMillis)),
            IsolationLevel.READ_COMMITTED)
        .forEach(
            (partition, offset) -> found.compute(partition, (p, end) -> offset < 0 ? end : offset));
    return found;
  }

  /** For questions that this class has no method for; see {@link #await}. */
  public Admin admin() {
    return admin;
  }

  /** Waits for an answer; {@code action} completes "cannot ...". */
  public <T> T await(String action, Future<T> answer) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw clients.failure(action, e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  private Map<TopicPartition, Long> offsets(
      Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    partitions.forEach(partition -> asked.put(partition, which));
    Map<TopicPartition, Long> offsets = new HashMap<>();
    await("list offsets", admin.listOffsets(asked, new ListOffsetsOptions(isolation)).all())
        .forEach((partition, info) -> offsets.put(partition, info.offset()));
    return offsets;
  }

  private void ensure(String topic, Map<String, String> settings) {
    if (exists(topic)) {
      return;
    }
    create(new NewTopic(topic, Optional.empty(), Optional.empty()).configs(settings));
  }

  /** The most bytes that a record's key and value may have, for both topic and producer. */
  public int recordLimit(String topic) {
    int limit =
        Integer.parseInt(
            clients.producerProperties().getProperty(ProducerConfig.MAX_REQUEST_SIZE_CONFIG));
    int ofTopic =
        setting(topic, TopicConfig.MAX_MESSAGE_BYTES_CONFIG)
            .map(Integer::parseInt)
            .orElse(USUAL_RECORD_LIMIT);
    return Math.min(limit, ofTopic) - RECORD_OVERHEAD;
  }

  /** One of a topic's settings; empty if the user may not read them. */
  public Optional<String> setting(String topic, String name) {
    return entry(topic, name).map(ConfigEntry::value);
  }

  Optional<ConfigEntry> entry(String topic, String name) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    try {
      Config settings =
          await(
                  "read the settings of topic " + topic,
                  admin.describeConfigs(List.of(resource)).all())
              .get(resource);
      return Optional.of(requireNonNull(settings).get(name));
    } catch (UserException e) {
      if (e.getCause() instanceof AuthorizationException) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** The brokers, as the pipeline names them. */
  String address() {
    return clients.address();
  }

  private void create(NewTopic wanted) {
    String topic = wanted.name();
    try {
      await("create topic " + topic, admin.createTopics(List.of(wanted)).all());
    } catch (UserException e) {
      if (!(e.getCause() instanceof TopicExistsException)) {
        throw e;
      }
    }
    awaitLeaders(topic);
  }

  /**
   * Waits until a new topic's partitions take records. A leader that refuses a producer's first
   * batch and takes its second refuses the first for good (KAFKA-15591).
   */
  public void awaitLeaders(String topic) {
    awaitBrokers(() -> exists(topic));
    ends(partitions(topic));
  }

  /** Brokers learn of a change a moment after the controller has made it. */
  static void awaitBrokers(BooleanSupplier learnt) {
    Instant deadline = Instant.now().plus(KafkaClients.PATIENCE);
    while (!learnt.getAsBoolean() && Instant.now().isBefore(deadline)) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
  }

  private TopicDescription require(String topic) {
    TopicDescription description = describe(topic);
    if (description == null) {
      throw new UserException(
          "Kafka at %s has no topic %s".formatted(clients.address(), UserException.quote(topic)));
    }
    return description;
  }

  /** Null if there is no such topic. */
  public @Nullable TopicDescription describe(String topic) {
    try {
      return await("look up topic " + topic, admin.describeTopics(List.of(topic)).allTopicNames())
          .get(topic);
    } catch (UserException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        return null;
      }
      throw e;
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}

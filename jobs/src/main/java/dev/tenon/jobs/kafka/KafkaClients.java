package dev.tenon.jobs.kafka;

import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes Kafka clients from a pipeline's properties. Whatever those say, records are bytes, aborted
 * transactions are never read, a lost offset is an error, and one key goes to one partition in
 * order.
 */
public final class KafkaClients implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final Logger LOG = LoggerFactory.getLogger(KafkaClients.class);

  /** How long a broker may take to answer a question before it counts as unreachable. */
  public static final Duration PATIENCE = Duration.ofSeconds(15);

  private static final Map<String, String> CONSUMER_DEFAULTS =
      Map.of(
          "max.poll.records",
          "2000",
          "fetch.max.wait.ms",
          "100",
          "receive.buffer.bytes",
          "1048576");
  private static final Map<String, String> CONSUMER_RULES =
      Map.of(
          "key.deserializer", ByteArrayDeserializer.class.getName(),
          "value.deserializer", ByteArrayDeserializer.class.getName(),
          "isolation.level", "read_committed",
          "enable.auto.commit", "false",
          "auto.offset.reset", "none",
          "allow.auto.create.topics", "false");
  private static final Set<String> BUFFER_SIZES =
      Set.of(
          ProducerConfig.BATCH_SIZE_CONFIG,
          ProducerConfig.BUFFER_MEMORY_CONFIG,
          ProducerConfig.MAX_REQUEST_SIZE_CONFIG);
  private static final int BATCH_BYTES = 128 << 10;
  private static final int LARGEST_BATCH_BYTES = 512 << 10;

  private static final Map<String, String> PRODUCER_DEFAULTS =
      Map.of(
          "batch.size",
          Integer.toString(BATCH_BYTES),
          "max.request.size",
          Integer.toString(Limits.ROW_BYTES));
  private static final Map<String, String> PRODUCER_RULES =
      Map.of(
          "key.serializer", ByteArraySerializer.class.getName(),
          "value.serializer", ByteArraySerializer.class.getName(),
          "acks", "all",
          "enable.idempotence", "true",
          "partitioner.ignore.keys", "false");

  private final Map<String, String> given;

  public KafkaClients(LiveSettings settings) {
    given = Map.copyOf(settings.kafka());
    if (address().isBlank()) {
      throw new UserException("the pipeline does not say where Kafka is")
          .hint("add a kafka section with bootstrap.servers: HOST:PORT");
    }
  }

  /** The brokers, as the pipeline names them. */
  public String address() {
    return given.getOrDefault(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, "");
  }

  public Properties consumerProperties() {
    return properties(CONSUMER_DEFAULTS, CONSUMER_RULES);
  }

  public Properties producerProperties() {
    Properties properties = properties(PRODUCER_DEFAULTS, PRODUCER_RULES);
    properties.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
    properties.remove(ProducerConfig.PARTITIONER_CLASS_CONFIG);
    return properties;
  }

  public Properties adminProperties() {
    String millis = Long.toString(PATIENCE.toMillis());
    return properties(
        Map.of(), Map.of("default.api.timeout.ms", millis, "request.timeout.ms", millis));
  }

  /** A consumer for partitions that the caller assigns. */
  public Consumer<byte[], byte[]> consumer() {
    return create(() -> new KafkaConsumer<byte[], byte[]>(consumerProperties()));
  }

  /** Likewise, and unless the pipeline says otherwise a broker holds an empty fetch so long. */
  public Consumer<byte[], byte[]> consumer(Duration fetchWait) {
    Properties properties = consumerProperties();
    String key = ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG;
    properties.put(key, given.getOrDefault(key, Long.toString(fetchWait.toMillis())));
    return create(() -> new KafkaConsumer<byte[], byte[]>(properties));
  }

  /** A producer without transactions. Somebody waits for its records, so they hardly linger. */
  public Producer<byte[], byte[]> producer() {
    Properties properties = producerProperties();
    properties.putIfAbsent(ProducerConfig.LINGER_MS_CONFIG, "1");
    return create(() -> new KafkaProducer<byte[], byte[]>(properties));
  }

  /** How long a job may be down. Unless the pipeline says, as long as brokers usually allow. */
  public Duration transactionTimeout() {
    String millis = given.get(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG);
    try {
      return millis == null
          ? Duration.ofMinutes(15)
          : Duration.ofMillis(Integer.parseInt(millis.strip()));
    } catch (NumberFormatException e) {
      throw new UserException(
          "transaction.timeout.ms takes a number of milliseconds, not "
              + UserException.quote(String.valueOf(millis)),
          e);
    }
  }

  /** A producer whose transactions another process can finish. */
  public FlinkKafkaInternalProducer<byte[], byte[]> transactionalProducer(String id) {
    return transactionalProducer(id, 0);
  }

  /**
   * Likewise, with larger batches than usual if there is room for so many bytes in each. Nobody
   * sees the records before the commit, which sends them at once, so they wait for full batches.
   */
  public FlinkKafkaInternalProducer<byte[], byte[]> transactionalProducer(String id, long room) {
    Properties properties = producerProperties();
    properties.putIfAbsent(ProducerConfig.LINGER_MS_CONFIG, "200");
    if (room > BATCH_BYTES && Collections.disjoint(given.keySet(), BUFFER_SIZES)) {
      properties.put(
          ProducerConfig.BATCH_SIZE_CONFIG, Long.toString(Math.min(room, LARGEST_BATCH_BYTES)));
    }
    properties.put(
        ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, Long.toString(transactionTimeout().toMillis()));
    return create(() -> new FlinkKafkaInternalProducer<byte[], byte[]>(properties, id));
  }

  /** Connects to the brokers; if none answers, or the login fails, the user is told so. */
  public TopicAdmin connect() {
    TopicAdmin topics = topics();
    try {
      topics.clusterId();
      return topics;
    } catch (RuntimeException e) {
      topics.close();
      throw e;
    }
  }

  /** Like {@link #connect}, but nothing is asked of a broker yet. */
  public TopicAdmin topics() {
    return new TopicAdmin(this, create(() -> Admin.create(adminProperties())));
  }

  /**
   * What to tell the user about a client's failure.
   *
   * @param action completes "cannot ...", as "read topic prices" does
   */
  public UserException failure(String action, Throwable failure) {
    Throwable cause = ExceptionUtils.stripExecutionException(failure);
    if (cause instanceof org.apache.kafka.common.errors.TimeoutException) {
      return new UserException(
              "cannot %s: Kafka at %s does not answer".formatted(action, address()), cause)
          .hint(
              "check that the broker runs, and bootstrap.servers and security.protocol under kafka");
    }
    if (cause instanceof AuthenticationException) {
      return new UserException(
              "cannot log in to Kafka at %s: %s".formatted(address(), cause.getMessage()), cause)
          .hint("check the sasl and ssl properties under kafka");
    }
    return new UserException(
        "cannot %s at %s: %s".formatted(action, address(), cause.getMessage()), cause);
  }

  /** What a task throws when a client fails. The job restarts unless that cannot help. */
  public RuntimeException taskFailure(String action, Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof AuthenticationException
          || cause instanceof AuthorizationException
          || cause instanceof RecordTooLargeException
          || cause instanceof InvalidRecordException) {
        return new SuppressRestartsException(failure(action, cause));
      }
      if (String.valueOf(cause.getMessage()).contains("transaction.max.timeout.ms")) {
        return new SuppressRestartsException(
            failure(action, cause)
                .hint("lower transaction.timeout.ms under kafka to what the broker allows"));
      }
    }
    String message = "cannot %s at %s: %s".formatted(action, address(), failure.getMessage());
    LOG.warn(Terminal.printable(message));
    return new KafkaException(message, failure);
  }

  private <T> T create(Supplier<T> client) {
    try {
      return client.get();
    } catch (KafkaException e) {
      // Kafka's parser quotes parts of a malformed JAAS entry, so neither text nor cause is kept.
      List<String> reasons = new ArrayList<>();
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        reasons.add(String.valueOf(cause.getMessage()));
      }
      String reason =
          String.join(": ", reasons.subList(Math.min(1, reasons.size() - 1), reasons.size()));
      throw new UserException(
          "cannot connect to Kafka at %s: %s"
              .formatted(
                  address(),
                  reason.contains("JAAS") ? "sasl.jaas.config is missing or malformed" : reason));
    }
  }

  private Properties properties(Map<String, String> defaults, Map<String, String> rules) {
    Properties properties = new Properties();
    properties.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, "false");
    properties.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, "");
    properties.putAll(defaults);
    properties.putAll(given);
    properties.putAll(rules);
    return properties;
  }

  /** Only the address: the properties hold secrets. */
  @Override
  public String toString() {
    return address();
  }
}

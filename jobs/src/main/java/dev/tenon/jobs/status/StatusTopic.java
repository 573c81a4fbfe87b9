package dev.tenon.jobs.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a job's reports to its status topic. A failure is a warning, and is tried again later. */
final class StatusTopic implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StatusTopic.class);
  private static final long RETRY_MILLIS = 10_000;

  /** The newest segment is never compacted. Hosted services allow none smaller than this. */
  private static final Map<String, String> SETTINGS =
      Map.of(
          TopicConfig.CLEANUP_POLICY_CONFIG,
          TopicConfig.CLEANUP_POLICY_COMPACT,
          TopicConfig.SEGMENT_BYTES_CONFIG,
          Integer.toString(50 << 20));

  private final KafkaClients clients;
  private final String pipeline;
  private volatile @Nullable Producer<byte[], byte[]> producer;
  private long failedAt;

  StatusTopic(KafkaClients clients, String pipeline) {
    this.clients = clients;
    this.pipeline = pipeline;
  }

  static String name(String pipeline) {
    return pipeline + ".status";
  }

  /** Waits until the brokers have the report. */
  void write(PipelineStatus status) throws InterruptedException {
    if (status.reported() - failedAt < RETRY_MILLIS) {
      return;
    }
    try {
      connect()
          .send(
              new ProducerRecord<>(
                  name(pipeline),
                  0,
                  pipeline.getBytes(UTF_8),
                  StatusJson.print(status).getBytes(UTF_8)))
          .get();
      failedAt = 0;
    } catch (InterruptException e) {
      throw new InterruptedException();
    } catch (UserException | KafkaException | ExecutionException e) {
      if (failedAt == 0) {
        String reason =
            (e instanceof UserException ? e : clients.failure("write topic " + name(pipeline), e))
                .getMessage();
        LOG.warn(
            Terminal.printable(
                "tenon status will not see this job: "
                    + String.valueOf(reason).lines().findFirst().orElse("")));
      }
      failedAt = System.currentTimeMillis();
    }
  }

  private Producer<byte[], byte[]> connect() {
    Producer<byte[], byte[]> connected = producer;
    if (connected == null) {
      try (TopicAdmin topics = clients.topics()) {
        if (!topics.exists(name(pipeline))) {
          NewTopic topic =
              new NewTopic(name(pipeline), Optional.of(1), Optional.empty()).configs(SETTINGS);
          topics.await(
              "create topic " + topic.name(), topics.admin().createTopics(List.of(topic)).all());
          topics.awaitLeaders(topic.name());
        }
      }
      connected = clients.producer();
      producer = connected;
    }
    return connected;
  }

  @Override
  public void close() {
    Producer<byte[], byte[]> connected = producer;
    if (connected != null) {
      connected.close(Duration.ZERO);
    }
  }
}

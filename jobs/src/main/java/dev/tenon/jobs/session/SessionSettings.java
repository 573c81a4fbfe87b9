package dev.tenon.jobs.session;

import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.jobs.pipeline.SessionsDefinition;
import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * How to reach the sessions of a running pipeline.
 *
 * @param pipeline the pipeline's name
 * @param kafka Kafka client properties, secrets included
 * @param format the pipeline's {@code sessions.format}
 * @param heartbeatEvery well under the pipeline's {@code sessions.expire-after}
 */
public record SessionSettings(
    String pipeline, Map<String, String> kafka, RecordFormat format, Duration heartbeatEvery) {
  private static final Duration USUAL_HEARTBEAT = Duration.ofSeconds(5);

  public SessionSettings {
    kafka = Map.copyOf(kafka);
    if (heartbeatEvery.toMillis() < 1) {
      throw new IllegalArgumentException("heartbeats cannot be " + heartbeatEvery + " apart");
    }
  }

  /** JSON messages, and a heartbeat every five seconds. */
  public static SessionSettings of(String pipeline, Map<String, String> kafka) {
    return new SessionSettings(pipeline, kafka, RecordFormat.JSON, USUAL_HEARTBEAT);
  }

  /** What a pipeline's own file says. */
  public static SessionSettings of(Pipeline pipeline) {
    SessionsDefinition sessions = pipeline.sessions();
    if (sessions == null) {
      throw new UserException("the pipeline " + pipeline.name() + " takes no sessions")
          .hint("add a sessions section that lists the joinable tables");
    }
    long heartbeat =
        Math.min(USUAL_HEARTBEAT.toMillis(), sessions.expireAfter().toMillis() / 4 + 1);
    return new SessionSettings(
        pipeline.name(), pipeline.live().kafka(), sessions.format(), Duration.ofMillis(heartbeat));
  }

  public SessionSettings withFormat(RecordFormat newFormat) {
    return new SessionSettings(pipeline, kafka, newFormat, heartbeatEvery);
  }

  public SessionSettings withHeartbeatEvery(Duration interval) {
    return new SessionSettings(pipeline, kafka, format, interval);
  }

  /** The pipeline, as far as a client knows it: enough to name its topics and reach its brokers. */
  Pipeline outline() {
    Map<String, String> patient = new HashMap<>(kafka);
    // After Kafka's usual two minutes, an outage of the broker would fail every session.
    patient.putIfAbsent(
        ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, Integer.toString(Integer.MAX_VALUE));
    return new Pipeline(
        pipeline, Map.of(), List.of(), null, LiveSettings.of(patient, ""), Map.of());
  }

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return "sessions of " + pipeline;
  }
}

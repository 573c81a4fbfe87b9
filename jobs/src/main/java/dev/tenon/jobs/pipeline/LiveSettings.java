package dev.tenon.jobs.pipeline;

import static java.util.Objects.requireNonNullElse;

import java.io.Serializable;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a pipeline that uses Kafka.
 *
 * @param kafka client properties, secrets included
 * @param state the absolute directory or URI that holds checkpoints
 * @param checkpointEvery null unless the pipeline sets it
 */
public record LiveSettings(
    Map<String, String> kafka,
    @Nullable SchemaRegistry schemaRegistry,
    String state,
    @Nullable Duration checkpointEvery,
    Delivery delivery,
    IdleTimeouts silence,
    Duration maxAhead)
    implements Serializable {

  /** What an output topic promises. */
  public enum Delivery {
    EXACTLY_ONCE,
    AT_LEAST_ONCE
  }

  /** A schema registry, and the credentials for basic authentication if it wants them. */
  public record SchemaRegistry(URI url, @Nullable String user, @Nullable String password)
      implements Serializable {
    @Override
    public String toString() {
      return url.toString();
    }
  }

  /** The defaults. */
  public static LiveSettings of(Map<String, String> kafka, String state) {
    return new LiveSettings(
        kafka, null, state, null, Delivery.EXACTLY_ONCE, IdleTimeouts.DEFAULT, Duration.ofDays(1));
  }

  /** The longest that a row waits for a checkpoint to begin. */
  public Duration checkpointInterval() {
    return requireNonNullElse(checkpointEvery, Duration.ofSeconds(1));
  }

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return "state in " + state;
  }
}

package dev.tenon.jobs.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record of the rejects topic.
 *
 * @param time when it was rejected
 * @param partition with {@code offset}, its place in its table's topic; -1 for a computed row
 * @param key the rejected record's, or the part of it that was kept
 * @param value likewise, or a decoded row as JSON
 * @param json the whole reject, with the fields of {@code reject.avsc}
 */
public record StoredReject(
    Instant time,
    String table,
    String reason,
    int partition,
    long offset,
    byte @Nullable [] key,
    byte @Nullable [] value,
    boolean truncated,
    String json) {

  /** Empty for a record that no job wrote. */
  public static Optional<StoredReject> of(ConsumerRecord<byte[], byte[]> record) {
    return record.value() == null ? Optional.empty() : of(record.value(), record.timestamp());
  }

  /** The timestamp is the time of a reject that has none of its own, as those of 0.1.0. */
  public static Optional<StoredReject> of(byte[] value, long timestamp) {
    try {
      JsonNode reject = StatusJson.MAPPER.readTree(value);
      if (!reject.path("table").isTextual() || !reject.path("reason").isTextual()) {
        return Optional.empty();
      }
      JsonNode time = reject.path("time");
      return Optional.of(
          new StoredReject(
              time.isTextual() ? Instant.parse(time.asText()) : Instant.ofEpochMilli(timestamp),
              reject.path("table").asText(),
              reject.path("reason").asText(),
              reject.path("partition").asInt(-1),
              reject.path("offset").asLong(-1),
              content(reject, "key"),
              content(reject, "value"),
              reject.path("truncated").asBoolean(),
              reject.toString()));
    } catch (IOException | DateTimeParseException notAReject) {
      return Optional.empty();
    }
  }

  private static byte @Nullable [] content(JsonNode reject, String name) throws IOException {
    JsonNode text = reject.path(name);
    return text.isTextual()
        ? text.asText().getBytes(UTF_8)
        : reject.path(name + "Base64").binaryValue();
  }
}

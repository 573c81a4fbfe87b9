package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonDocuments;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Translates between the JSON in which sessions are handled and the records of their topics, which
 * are that JSON or Avro. A message that cannot be translated is a {@link UserException}. Any number
 * of threads may share an instance.
 */
public final class SessionFormat implements Serializable {
  private static final long serialVersionUID = 1L;

  private final boolean avro;

  /** Loaded only where sessions use Avro. */
  private static final class Avro {
    static final AvroMessage COMMAND = new AvroMessage("session-command");
    static final AvroMessage KEY = new AvroMessage("session-key");
    static final AvroMessage ROW = new AvroMessage("session-row");
  }

  public SessionFormat(RecordFormat format) {
    if (format != RecordFormat.JSON && format != RecordFormat.AVRO) {
      throw new UserException("sessions use json or avro, not " + Choices.spell(format));
    }
    avro = format == RecordFormat.AVRO;
  }

  public byte[] writeCommand(byte[] json) {
    return avro ? Avro.COMMAND.toAvro(JsonDocuments.members(json)) : json;
  }

  public byte[] readCommand(byte[] record) {
    return avro ? Avro.COMMAND.toJson(record) : record;
  }

  /** The key of a result. */
  public byte[] writeKey(byte[] json) {
    return avro ? Avro.KEY.toAvro(JsonDocuments.members(json)) : json;
  }

  public byte[] readKey(byte[] record) {
    return avro ? Avro.KEY.toJson(record) : record;
  }

  /** The value of a result; null for a delete. */
  public byte @Nullable [] writeRow(byte @Nullable [] json) {
    return avro && json != null ? Avro.ROW.toAvro(Map.of("row", new String(json, UTF_8))) : json;
  }

  public byte[] readRow(byte[] record) {
    return avro ? Avro.ROW.onlyFieldToJson(record) : record;
  }
}

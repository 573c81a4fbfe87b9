package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tenon.operators.live.Reject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes rejects as JSON, with the fields of {@code reject.avsc}. Long content is cut, so that a
 * record which is too large to read cannot be too large to reject.
 */
public final class RejectFormat implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final JsonFactory JSON = new JsonFactory();
  private static final int VALUE_BYTES = 384 << 10;
  private static final int KEY_BYTES = 32 << 10;
  private static final int ROW_CHARS = 16 << 10;
  private static final int TEXT_CHARS = 4 << 10;

  private final Map<String, String> topics;

  /** Takes the topic of each table that has one, by the table's name. */
  public RejectFormat(Map<String, String> topics) {
    this.topics = Map.copyOf(topics);
  }

  /** The id of the session whose command it was, or null. */
  public byte @Nullable [] key(Reject reject) {
    return reject.session() == null ? null : shortened(reject.session()).getBytes(UTF_8);
  }

  public byte[] value(Reject reject) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = JSON.createGenerator(bytes)) {
      json.writeStartObject();
      json.writeStringField("reason", shortened(reject.reason()));
      json.writeStringField("table", reject.table());
      json.writeStringField("topic", topics.get(reject.table()));
      json.writeObjectField(
          "partition", reject.partition() < 0 ? null : (Object) reject.partition());
      json.writeObjectField("offset", reject.partition() < 0 ? null : (Object) reject.offset());
      json.writeStringField(
          "session", reject.session() == null ? null : shortened(reject.session()));
      boolean keyCut = content("key", reject.key(), KEY_BYTES, json);
      boolean valueCut = content("value", reject.value(), VALUE_BYTES, json);
      Reject.Correction rows =
          Objects.requireNonNullElse(reject.correction(), new Reject.Correction(null, null));
      boolean sentCut = row("sent", rows.sent(), json);
      boolean correctCut = row("correct", rows.correct(), json);
      json.writeBooleanField("truncated", keyCut || valueCut || sentCut || correctCut);
      json.writeStringField("time", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString());
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Returns whether the row was cut. */
  private static boolean row(String name, @Nullable String row, JsonGenerator json)
      throws IOException {
    boolean cut = row != null && row.length() > ROW_CHARS;
    json.writeStringField(name, row != null && cut ? row.substring(0, ROW_CHARS) : row);
    return cut;
  }

  private static String shortened(String text) {
    return text.length() > TEXT_CHARS ? text.substring(0, TEXT_CHARS) : text;
  }

  /** Writes text as it is and anything else in base64, and returns whether it was cut. */
  private static boolean content(
      String name, byte @Nullable [] content, int limit, JsonGenerator json) throws IOException {
    byte[] kept =
        content != null && content.length > limit ? Arrays.copyOf(content, limit) : content;
    String text = kept == null ? null : text(kept);
    json.writeStringField(name, text);
    json.writeStringField(
        name + "Base64",
        kept == null || text != null ? null : Base64.getEncoder().encodeToString(kept));
    return content != null && content.length > limit;
  }

  private static @Nullable String text(byte[] bytes) {
    try {
      CharBuffer text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes));
      return text.chars().anyMatch(c -> c < ' ' && "\n\r\t".indexOf(c) < 0)
          ? null
          : text.toString();
    } catch (CharacterCodingException binary) {
      return null;
    }
  }
}

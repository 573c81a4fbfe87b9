package dev.tenon.schemas.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Parses JSON documents in UTF-8, within the limits on size and nesting. */
public final class JsonDocuments {
  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNestingDepth(Limits.NESTING).build())
          .build();

  private JsonDocuments() {}

  /** Reads the value at a parser's current token, and leaves the parser at the value's last. */
  public interface Reading<T> {
    T read(JsonParser parser) throws IOException;
  }

  /** Reads a document of one JSON object. Anything else is a {@link UserException}. */
  public static <T> T readObject(byte[] json, Reading<T> reading) {
    return read(
        json,
        parser -> {
          if (parser.currentToken() != JsonToken.START_OBJECT) {
            throw new UserException("not a JSON object");
          }
          return reading.read(parser);
        });
  }

  /** Reads a document as a value of a type. Times without a zone are in the one given, if any. */
  public static @Nullable Object readValue(String json, LogicalType type, @Nullable ZoneId zone) {
    return read(
            utf8(json),
            parser ->
                Optional.ofNullable(
                    parser.hasCurrentToken() ? new JsonValues(zone).read(parser, type) : null))
        .orElse(null);
  }

  /**
   * A string's bytes. An escape can spell half of a character, which is refused, since UTF-8 has
   * none.
   */
  public static byte[] utf8(String text) {
    for (int i = 0; i < text.length(); ) {
      int character = text.codePointAt(i);
      if (character >= Character.MIN_SURROGATE && character <= Character.MAX_SURROGATE) {
        throw new UserException(
            "a string has the escape \\u%04x, which is half of a character".formatted(character));
      }
      i += Character.charCount(character);
    }
    return text.getBytes(UTF_8);
  }

  private static <T> T read(byte[] json, Reading<T> reading) {
    try (JsonParser parser = JSON.createParser(json)) {
      parser.nextToken();
      T value = reading.read(parser);
      if (parser.nextToken() != null) {
        throw new UserException("not JSON: more follows the end of the object");
      }
      return value;
    } catch (StreamConstraintsException e) {
      String limit = e.getOriginalMessage().replaceFirst(", from `.*`", "");
      throw new UserException("the JSON is past a limit: " + limit, e);
    } catch (JsonProcessingException e) {
      String reason =
          e.getOriginalMessage().replaceFirst("(?s) \\((start marker|for \\w+ starting) at .*", "");
      throw new UserException("not JSON: " + reason, e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An object's members in order, each as compact JSON text. */
  public static Map<String, String> members(byte[] json) {
    return readObject(
        json,
        parser -> {
          Map<String, String> members = new LinkedHashMap<>();
          while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            parser.nextToken();
            members.put(name, copy(parser));
          }
          return members;
        });
  }

  /** The current value as compact JSON, with every number as it was written. */
  public static String copy(JsonParser parser) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      int depth = 0;
      do {
        JsonToken token = parser.currentToken();
        if (token.isNumeric() && !parser.isNaN()) {
          json.writeNumber(parser.getText());
        } else {
          json.copyCurrentEvent(parser);
        }
        depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      } while (depth > 0 && parser.nextToken() != null);
    }
    return text.toString();
  }
}

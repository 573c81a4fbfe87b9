package dev.tenon.jobs.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;

/** Walks the objects of JSON Lines, and shows each one's fields to a visitor. */
final class JsonObjects implements Closeable {
  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.NESTING + 1)
                  .maxNumberLength(Limits.ROW_BYTES)
                  .build())
          .build();

  private final Lines lines;
  private long skipped;

  /** Is shown each field, with the parser on the first token of its value. */
  interface Visitor {
    void field(String name, JsonParser value) throws IOException;
  }

  JsonObjects(Lines lines) {
    this.lines = lines;
  }

  boolean next(Visitor visitor) throws IOException {
    while (lines.next()) {
      try (JsonParser json =
          JSON.createParser(lines.bytes(), lines.start(), lines.end() - lines.start())) {
        if (json.nextToken() != null) {
          visit(json, visitor);
          return true;
        }
        skipped++;
      } catch (StreamConstraintsException e) {
        throw new UserException(
            "the row is nested deeper than the limit of "
                + Limits.NESTING
                + ", or has an overlong name",
            e);
      } catch (JsonProcessingException e) {
        String cause =
            e.getOriginalMessage()
                .replaceFirst("(?s)(: (was |maybe |expected a valid)| \\(start marker|\n).*", "");
        throw notAnObject("the line is not valid JSON: " + cause);
      }
    }
    return false;
  }

  private static void visit(JsonParser json, Visitor visitor) throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      throw notAnObject(
          "the line holds "
              + (json.currentToken() == JsonToken.START_ARRAY ? "an array" : "a bare value")
              + ", not an object");
    }
    for (String name; (name = json.nextFieldName()) != null; ) {
      json.nextToken();
      visitor.field(name, json);
      json.skipChildren();
    }
    if (json.nextToken() != null) {
      throw notAnObject("the line goes on after its object");
    }
  }

  private static UserException notAnObject(String what) {
    return new UserException(what)
        .hint(
            "JSON Lines has one whole object on each line, with no commas or brackets around them");
  }

  /** The value at the parser, as the line spells it. */
  byte[] spelling(JsonParser value) throws IOException {
    int start = (int) value.currentTokenLocation().getByteOffset();
    if (!value.currentToken().isStructStart() && value.currentToken() != JsonToken.VALUE_STRING) {
      return value.getText().getBytes(UTF_8);
    }
    value.skipChildren();
    value.finishToken();
    int end = (int) value.currentLocation().getByteOffset();
    return Arrays.copyOfRange(lines.bytes(), lines.start() + start, lines.start() + end);
  }

  long line() {
    return lines.number();
  }

  long skipped() {
    return skipped;
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}

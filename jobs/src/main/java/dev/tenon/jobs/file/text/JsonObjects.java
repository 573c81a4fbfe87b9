package dev.tenon.jobs.file.text;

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
import java.io.Serializable;

/** Walks the objects of a JSON file, and shows each one's fields to a visitor. */
abstract class JsonObjects implements Closeable {
  static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.NESTING + 1)
                  .maxStringLength(Limits.ROW_BYTES)
                  .maxNumberLength(Limits.ROW_BYTES)
                  .build())
          .build();

  /** Is shown each field, with the parser on the first token of its value. */
  interface Visitor {
    void field(String name, JsonParser value) throws IOException;
  }

  /**
   * Where some objects are.
   *
   * @param array whether the whole text is one array; otherwise each line of the stretch has one
   */
  record Stretch(TextFile text, boolean array, long start, long end) implements Serializable {
    JsonObjects open() throws IOException {
      return array ? new JsonObjectArray(text) : new JsonObjectLines(text.lines(start, end));
    }

    String place(long line) {
      return array ? text.label() + ":" + line : text.place(start, line);
    }
  }

  final boolean next(Visitor visitor) throws IOException {
    try {
      return advance(visitor);
    } catch (StreamConstraintsException e) {
      throw new UserException(
          "the row is nested deeper than the limit of %d, or has an overlong name or value"
              .formatted(Limits.NESTING),
          e);
    } catch (JsonProcessingException e) {
      throw misshapen(
          "this is not valid JSON: "
              + e.getOriginalMessage()
                  .replaceFirst(
                      "(?s)(: (was |maybe |expected a valid)| \\(start marker|\n).*", ""));
    }
  }

  abstract boolean advance(Visitor visitor) throws IOException;

  /** The value at the parser, as the file spells it. */
  abstract byte[] spelling(JsonParser value) throws IOException;

  abstract long line();

  /** How many empty lines were passed over. */
  abstract long skipped();

  static void visit(JsonParser json, Visitor visitor, String holder) throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      throw misshapen(
          "the %s holds %s, not an object"
              .formatted(
                  holder,
                  json.currentToken() == JsonToken.START_ARRAY ? "an array" : "a bare value"));
    }
    for (String name; (name = json.nextFieldName()) != null; ) {
      json.nextToken();
      visitor.field(name, json);
      json.skipChildren();
    }
  }

  static UserException misshapen(String what) {
    return new UserException(what)
        .hint("a JSON table is one array of objects, or JSON Lines: one whole object on each line");
  }
}

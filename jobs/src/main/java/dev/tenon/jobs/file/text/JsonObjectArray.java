package dev.tenon.jobs.file.text;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.json.JsonDocuments;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;

/** The objects of one array that is a whole file. Only one of them is in memory at a time. */
final class JsonObjectArray extends JsonObjects {

  private final JsonParser json;
  private long line = 1;
  private long start;

  JsonObjectArray(TextFile text) throws IOException {

    this.json = JSON.createParser(text.reader());
  }

  /** Whether the text starts with a bracket. */
  static boolean isOne(TextFile text) throws IOException {
    try (InputStream in = new BufferedInputStream(text.utf8())) {
      int first = in.read();
      // The bytes above 127 are those of a byte-order mark.
      for (int count = 0;
          (first > 127 || Character.isWhitespace(first)) && count < Limits.ROW_BYTES;
          count++) {
        first = in.read();
      }
      return first == '[';
    }
  }

  @Override
  boolean advance(Visitor visitor) throws IOException {
    try {
      if (json.currentToken() == null) {
        json.nextToken();
      }
      if (json.nextToken() == JsonToken.END_ARRAY) {
        if (json.nextToken() != null) {
          line = json.currentTokenLocation().getLineNr();
          throw misshapen("the file goes on after its array");
        }
        return false;
      }
      line = json.currentTokenLocation().getLineNr();
      start = json.currentTokenLocation().getCharOffset();
      visit(json, visitor, "array");
      checkLength();
      return true;
    } catch (JsonProcessingException e) {
      line = json.currentLocation().getLineNr();
      throw e;
    }
  }

  private void checkLength() {
    if (json.currentLocation().getCharOffset() - start > Limits.ROW_BYTES) {
      throw Limits.rowTooLong();
    }
  }

  /** Without the spaces between its parts. */
  @Override
  byte[] spelling(JsonParser value) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator copy = JSON.createGenerator(text)) {
      int depth = 0;
      do {
        JsonToken token = value.currentToken();
        if (token.isNumeric()) {
          copy.writeNumber(value.getText());
        } else {
          copy.copyCurrentEvent(value);
        }
        depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      } while (depth > 0 && value.nextToken() != null);
    }
    return JsonDocuments.utf8(text.toString());
  }

  @Override
  long line() {
    return line;
  }

  @Override
  long skipped() {
    return 0;
  }

  @Override
  public void close() throws IOException {
    json.close();
  }
}

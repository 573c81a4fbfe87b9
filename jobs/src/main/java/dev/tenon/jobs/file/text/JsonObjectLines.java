package dev.tenon.jobs.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Arrays;

/** The objects of JSON Lines. */
final class JsonObjectLines extends JsonObjects {
  private final Lines lines;
  private long skipped;

  JsonObjectLines(Lines lines) {
    this.lines = lines;
  }

  @Override
  boolean advance(Visitor visitor) throws IOException {
    while (lines.next()) {
      try (JsonParser json =
          JSON.createParser(lines.bytes(), lines.start(), lines.end() - lines.start())) {
        if (json.nextToken() != null) {
          visit(json, visitor, "line");
          if (json.nextToken() != null) {
            throw misshapen("the line goes on after its object");
          }
          return true;
        }
        skipped++;
      }
    }
    return false;
  }

  @Override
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

  @Override
  long line() {
    return lines.number();
  }

  @Override
  long skipped() {
    return skipped;
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}

package dev.tenon.operators.session;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.Map;
import java.util.StringJoiner;

/** Puts JSON together from parts that are JSON already. */
final class JsonText {
  private JsonText() {}

  static String string(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }

  static String object(Map<String, String> members) {
    StringJoiner json = new StringJoiner(",", "{", "}");
    members.forEach((name, value) -> json.add(string(name) + ':' + value));
    return json.toString();
  }
}

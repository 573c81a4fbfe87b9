package dev.tenon.jobs.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.session.SessionJoin;
import dev.tenon.jobs.session.SessionJson;
import dev.tenon.schemas.json.JsonDocuments;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/**
 * Changes as lines of JSON, for pipes: a row as it is, and a delete as {@code {"deleted": KEY}}.
 */
final class ChangeLines {
  private static final String DELETED = "deleted";

  private final OutputStream out;

  ChangeLines(OutputStream out) {
    this.out = new BufferedOutputStream(out);
  }

  /** Carries out a line on a session's join. One that is no JSON object is refused. */
  static void apply(String line, SessionJoin join) throws IOException {
    byte[] json = line.getBytes(UTF_8);
    Map<String, String> members = JsonDocuments.members(json);
    String key = members.getOrDefault(DELETED, "");
    if (members.size() == 1 && key.startsWith("{")) {
      join.delete(SessionJson.object(key.getBytes(UTF_8)));
    } else {
      join.put(SessionJson.object(json));
    }
  }

  void put(byte[] row) throws IOException {
    out.write(row);
    out.write('\n');
  }

  void delete(byte[] key) throws IOException {
    put("{\"%s\":%s}".formatted(DELETED, new String(key, UTF_8)).getBytes(UTF_8));
  }

  void flush() throws IOException {
    out.flush();
  }
}

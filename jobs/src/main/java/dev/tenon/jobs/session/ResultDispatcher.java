package dev.tenon.jobs.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.kafka.format.SessionFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Hands each record of the result and rejects topics to its session, if that is one of ours. */
final class ResultDispatcher {
  private static final Pattern SESSION_ID =
      Pattern.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  private final String rowsTopic;
  private final SessionFormat format;
  private final Map<String, Session> sessions;

  ResultDispatcher(SessionSettings settings, Map<String, Session> sessions) {
    this.rowsTopic = settings.outline().sessionRowsTopic();
    this.format = new SessionFormat(settings.format());
    this.sessions = sessions;
  }

  /** A record that cannot be read, or a listener that throws, fails only that record's session. */
  void deliver(ConsumerRecord<byte[], byte[]> record) {
    // The id comes first in every key, as plain text, so other clients' records need no decoding.
    Matcher id = SESSION_ID.matcher(record.key() == null ? "" : new String(record.key(), UTF_8));
    Session session = id.find() ? sessions.get(id.group()) : null;
    if (session == null || !session.isLive()) {
      return;
    }
    try {
      deliver(record, session);
    } catch (IOException e) {
      session.fail(new UncheckedIOException("a result is not JSON", e));
    } catch (RuntimeException e) {
      session.fail(e);
    }
  }

  private void deliver(ConsumerRecord<byte[], byte[]> record, Session session) throws IOException {
    SessionListener listener = session.listener();
    if (record.topic().equals(rowsTopic)) {
      SessionJson.ResultKey key = SessionJson.resultKey(format.readKey(record.key()));
      if (key.session().equals(session.id())) {
        listener.changed(
            new SessionListener.RowChange(
                key.join(),
                key.key(),
                record.value() == null
                    ? null
                    : SessionJson.object(format.readRow(record.value()))));
      }
    } else {
      Map<String, @Nullable Object> reject = SessionJson.object(record.value());
      if (session.id().equals(reject.get("session"))) {
        listener.rejected(
            new SessionListener.Rejection(
                String.valueOf(reject.get("reason")), (String) reject.get("value")));
      }
    }
  }
}

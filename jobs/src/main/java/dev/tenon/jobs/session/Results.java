package dev.tenon.jobs.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.kafka.format.SessionFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Picks one session's records out of the result and rejects topics, which all sessions share. */
final class Results {
  private final String session;
  private final String rowsTopic;
  private final SessionFormat format;
  private final SessionListener listener;
  private final Consumer<byte[], byte[]> consumer;

  /** Takes over the consumer, and starts each partition at an offset. */
  Results(
      String session,
      SessionSettings settings,
      SessionListener listener,
      Consumer<byte[], byte[]> consumer,
      Map<TopicPartition, Long> starts) {
    this.session = session;
    this.rowsTopic = settings.outline().sessionRowsTopic();
    this.format = new SessionFormat(settings.format());
    this.listener = listener;
    this.consumer = consumer;
    consumer.assign(starts.keySet());
    starts.forEach(consumer::seek);
  }

  /** Tells the listener of each record for as long as that is wanted. */
  void follow(BooleanSupplier wanted) {
    try (consumer) {
      while (wanted.getAsBoolean()) {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(200))) {
          // The id is in every key as plain text, so other sessions' records need no decoding.
          if (record.key() != null
              && new String(record.key(), UTF_8).contains(session)
              && wanted.getAsBoolean()) {
            deliver(record);
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("a result is not JSON", e);
    }
  }

  private void deliver(ConsumerRecord<byte[], byte[]> record) throws IOException {
    if (record.topic().equals(rowsTopic)) {
      SessionJson.ResultKey key = SessionJson.resultKey(format.readKey(record.key()));
      if (key.session().equals(session)) {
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
      if (session.equals(reject.get("session"))) {
        listener.rejected(
            new SessionListener.Rejection(
                String.valueOf(reject.get("reason")), (String) reject.get("value")));
      }
    }
  }
}

package dev.tenon.jobs.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.Topics;
import dev.tenon.jobs.kafka.format.SessionFormat;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A client's temporary tables in a running pipeline. It sends heartbeats by itself, and closing it
 * deletes its rows. Any thread may call it, the listener's included.
 *
 * <pre>{@code
 * try (Session session = Session.open(SessionSettings.of("trading", kafka), listener)) {
 *   SessionJoin ticket = session.join("ticket", JoinRequest.to("prices").on("ric").key("id"));
 *   ticket.put(Map.of("id", 1, "ric", "VOD.L", "quantity", 500));
 *   // The listener hears the row with its price, and again after every tick.
 * }
 * }</pre>
 */
public final class Session implements AutoCloseable {
  private final String id = UUID.randomUUID().toString();
  private final String commandsTopic;
  private final SessionFormat format;
  private final KafkaClients clients;
  private final Producer<byte[], byte[]> producer;
  private final Thread reader;
  private final Thread pulse;
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
  private final CountDownLatch ended = new CountDownLatch(1);

  private Session(SessionSettings settings, SessionListener listener) {
    Pipeline pipeline = settings.outline();
    commandsTopic = pipeline.sessionCommandsTopic();
    format = new SessionFormat(settings.format());
    clients = new KafkaClients(pipeline.live());
    Map<TopicPartition, Long> starts = resultEnds(clients, pipeline);
    producer = clients.producer();
    Results results = new Results(id, settings, listener, clients.consumer(), starts);
    reader = new Thread(() -> listen(results, listener), "tenon-session-results");
    // A thread of its own, so that a slow listener does not let the session expire.
    pulse = new Thread(() -> beat(settings.heartbeatEvery()), "tenon-session-heartbeat");
  }

  /**
   * Connects. An unreachable broker, or a pipeline that has never run, is a {@link UserException}.
   */
  public static Session open(SessionSettings settings, SessionListener listener) {
    Session session = new Session(settings, listener);
    for (Thread thread : List.of(session.reader, session.pulse)) {
      thread.setDaemon(true);
      thread.start();
    }
    return session;
  }

  /** The id that keys this session's commands, and is part of its results' keys. */
  public String id() {
    return id;
  }

  /** Starts an empty table under a name that this session is not using. */
  public SessionJoin join(String name, JoinRequest request) {
    send(
        Map.of(
            "op",
            "join",
            "join",
            name,
            "right",
            request.right(),
            "on",
            request.on(),
            "key",
            request.key(),
            "how",
            Choices.spell(request.how())));
    return new SessionJoin(this, name);
  }

  /** Waits until Kafka has every command sent so far, and throws if it refused one. */
  public void flush() {
    producer.flush();
    throwFailure();
  }

  /** Tells the job to delete this session's rows. The listener does not hear those deletes. */
  @Override
  public void close() {
    synchronized (this) {
      if (ended.getCount() == 0) {
        return;
      }
      ended.countDown();
    }
    try {
      transmit(Map.of("op", "close"));
    } finally {
      producer.close(KafkaClients.PATIENCE);
      awaitReader();
    }
    throwFailure();
  }

  synchronized void send(Map<String, ?> command) {
    throwFailure();
    if (ended.getCount() == 0) {
      throw new IllegalStateException("the session is closed");
    }
    transmit(command);
    throwFailure();
  }

  private void transmit(Map<String, ?> command) {
    byte[] value = format.writeCommand(SessionJson.write(command));
    Future<RecordMetadata> unused =
        producer.send(
            new ProducerRecord<>(commandsTopic, id.getBytes(UTF_8), value),
            (written, e) -> {
              if (e != null) {
                failure.compareAndSet(null, clients.failure("send a session's command", e));
              }
            });
  }

  private static Map<TopicPartition, Long> resultEnds(KafkaClients clients, Pipeline pipeline) {
    try (Topics topics = clients.connect()) {
      List<String> names = List.of(pipeline.sessionRowsTopic(), pipeline.rejectsTopic());
      if (!topics.exists(pipeline.sessionCommandsTopic())
          || !names.stream().allMatch(topics::exists)) {
        throw new UserException(
                "the pipeline %s has not taken sessions on Kafka at %s yet"
                    .formatted(pipeline.name(), clients.address()))
            .hint("start it with tenon run, with a sessions section");
      }
      return topics.ends(names.stream().flatMap(name -> topics.partitions(name).stream()).toList());
    }
  }

  private void listen(Results results, SessionListener listener) {
    try {
      results.follow(this::isLive);
    } catch (RuntimeException e) {
      failure.compareAndSet(null, e);
    }
    RuntimeException failed = failure.get();
    if (failed != null) {
      listener.failed(failed);
    }
  }

  private void beat(Duration every) {
    try {
      while (!ended.await(every.toMillis(), TimeUnit.MILLISECONDS)) {
        synchronized (this) {
          if (!isLive()) {
            return;
          }
          transmit(Map.of("op", "heartbeat"));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      failure.compareAndSet(null, e);
    }
  }

  private boolean isLive() {
    return ended.getCount() > 0 && failure.get() == null;
  }

  private void throwFailure() {
    RuntimeException failed = failure.get();
    if (failed != null) {
      throw new IllegalStateException("the session has failed: " + failed.getMessage(), failed);
    }
  }

  private void awaitReader() {
    try {
      if (!reader.equals(Thread.currentThread())) {
        reader.join(KafkaClients.PATIENCE.toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}

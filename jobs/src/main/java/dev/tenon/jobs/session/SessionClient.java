package dev.tenon.jobs.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.format.SessionFormat;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One producer and one consumer that any number of sessions share. Each listener hears only its own
 * session. All are called from one thread, so none should block.
 */
public final class SessionClient implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SessionClient.class);

  private final String commandsTopic;
  private final SessionFormat format;
  private final KafkaClients clients;
  private final Producer<byte[], byte[]> producer;
  private final Thread reader;
  private final Thread pulse;
  private final Map<String, Session> sessions = new ConcurrentHashMap<>();
  private final Queue<Runnable> failureNotices = new ConcurrentLinkedQueue<>();
  private final CountDownLatch ended = new CountDownLatch(1);
  private @Nullable RuntimeException failure;

  private SessionClient(SessionSettings settings) {
    Pipeline pipeline = settings.outline();
    commandsTopic = pipeline.sessionCommandsTopic();
    format = new SessionFormat(settings.format());
    clients = new KafkaClients(pipeline.live());
    Map<TopicPartition, Long> starts = resultEnds(clients, pipeline);
    producer = clients.producer();
    Consumer<byte[], byte[]> consumer = clients.consumer();
    consumer.assign(starts.keySet());
    starts.forEach(consumer::seek);
    ResultDispatcher results = new ResultDispatcher(settings, sessions);
    reader = new Thread(() -> listen(consumer, results), "tenon-session-results");
    // A thread of its own, so that a slow listener does not let a session expire.
    pulse = new Thread(() -> beat(settings.heartbeatEvery()), "tenon-session-heartbeat");
  }

  /**
   * Connects. An unreachable broker, or a pipeline that has never run, is a {@link UserException}.
   */
  public static SessionClient connect(SessionSettings settings) {
    SessionClient client = new SessionClient(settings);
    for (Thread thread : List.of(client.reader, client.pulse)) {
      thread.setDaemon(true);
      thread.start();
    }
    return client;
  }

  /** Starts a session. Closing it leaves the others open. */
  public Session open(SessionListener listener) {
    return open(listener, () -> {});
  }

  synchronized Session open(SessionListener listener, Runnable afterClose) {
    if (!isOpen()) {
      throw new IllegalStateException("the session client has ended", failure);
    }
    Session session = new Session(this, listener, afterClose);
    sessions.put(session.id(), session);
    return session;
  }

  /** False once it is closed, or can no longer read results. All its sessions have ended then. */
  public synchronized boolean isOpen() {
    return ended.getCount() > 0 && failure == null;
  }

  /** Closes the sessions that are still open, and waits until Kafka has their last commands. */
  @Override
  public void close() {
    synchronized (this) {
      ended.countDown();
    }
    try {
      sessions.values().forEach(Session::end);
    } finally {
      producer.close(KafkaClients.PATIENCE);
      awaitReader();
    }
  }

  void transmit(Session session, Map<String, ?> command) {
    byte[] value = format.writeCommand(SessionJson.write(command));
    Future<RecordMetadata> unused =
        producer.send(
            new ProducerRecord<>(commandsTopic, session.id().getBytes(UTF_8), value),
            (written, e) -> {
              if (e != null) {
                session.fail(clients.failure("send a session's command", e));
              }
            });
  }

  void flush() {
    producer.flush();
  }

  void forget(Session session) {
    sessions.remove(session.id());
  }

  /** Tells a listener of a failure from the thread that makes all its other calls. */
  void report(SessionListener listener, RuntimeException cause) {
    failureNotices.add(() -> listener.failed(cause));
  }

  private static Map<TopicPartition, Long> resultEnds(KafkaClients clients, Pipeline pipeline) {
    try (TopicAdmin topics = clients.connect()) {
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

  private void listen(Consumer<byte[], byte[]> consumer, ResultDispatcher results) {
    try (consumer) {
      while (ended.getCount() > 0) {
        consumer.poll(Duration.ofMillis(200)).forEach(results::deliver);
        reportFailures();
      }
    } catch (RuntimeException e) {
      synchronized (this) {
        failure = e;
      }
      sessions.values().forEach(session -> session.fail(e));
    }
    reportFailures();
  }

  private void reportFailures() {
    for (Runnable notice = failureNotices.poll(); notice != null; notice = failureNotices.poll()) {
      try {
        notice.run();
      } catch (RuntimeException e) {
        LOG.warn("a session's listener threw when it was told of a failure", e);
      }
    }
  }

  private void beat(Duration every) {
    try {
      while (!ended.await(every.toMillis(), TimeUnit.MILLISECONDS)) {
        sessions.values().forEach(Session::heartbeat);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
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

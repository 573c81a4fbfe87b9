package dev.tenon.server.viewer;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.session.Session;
import dev.tenon.jobs.session.SessionClient;
import dev.tenon.jobs.session.SessionListener;
import dev.tenon.jobs.session.SessionSettings;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.server.table.ServedTable;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sends the commands of all tickets through one {@link SessionClient}, on a thread that may wait
 * for Kafka. It connects when the first ticket is opened, and again after a failure.
 */
final class TicketDesk implements AutoCloseable {
  private static final Duration RETRY_AFTER = Duration.ofSeconds(1);

  private final Pipeline pipeline;
  private final Set<ViewerTicket> tickets = ConcurrentHashMap.newKeySet();
  private final Semaphore work = new Semaphore(0);
  private final Thread thread = new Thread(this::run, "tenon-serve-tickets");
  private volatile boolean closed;
  private @Nullable SessionClient client;
  private @Nullable RuntimeException connectFailure;

  TicketDesk(Pipeline pipeline) {
    this.pipeline = pipeline;
    thread.setDaemon(true);
    thread.start();
  }

  ViewerTicket open(ServedTable table) {
    TableSchema joined = table.joined();
    if (joined == null) {
      throw new UserException(table.name() + " is not joinable")
          .hint("list it under joinable in the pipeline's sessions");
    }
    ViewerTicket ticket = new ViewerTicket(table.name(), joined.key(), work::release);
    tickets.add(ticket);
    work.release();
    return ticket;
  }

  private void run() {
    try {
      while (!closed) {
        boolean unused = work.tryAcquire(RETRY_AFTER.toMillis(), TimeUnit.MILLISECONDS);
        work.drainPermits();
        connectFailure = null;
        tickets.removeIf(ticket -> !ticket.bringIntoStep(this::openSession));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      if (client != null) {
        client.close();
      }
    }
  }

  /** A broker that is away is waited for once in a round, not once for each ticket. */
  private Session openSession(SessionListener listener) {
    if (connectFailure != null) {
      throw connectFailure;
    }
    if (client != null && !client.isOpen()) {
      SessionClient failed = client;
      client = null;
      failed.close();
    }
    try {
      client = client != null ? client : SessionClient.connect(SessionSettings.of(pipeline));
    } catch (RuntimeException e) {
      connectFailure = e;
      throw e;
    }
    return client.open(listener);
  }

  /** Ends every ticket's session. */
  @Override
  public void close() {
    closed = true;
    work.release();
    try {
      thread.join(KafkaClients.PATIENCE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}

package dev.tenon.server.viewer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.server.table.EventLoop;
import dev.tenon.server.table.OpenTables;
import dev.tenon.server.table.ServedTable;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Everybody who is connected, and what they share. Only the event loop calls it, but to close. */
public final class Viewers implements AutoCloseable {
  private static final Duration LOOK_EVERY = Duration.ofMillis(20);

  private final EventLoop loop;
  private final OpenTables tables;
  private final TicketDesk desk;
  private final JobWatch job;
  private final ObjectNode greeting;
  private final Set<Viewer> connected = new LinkedHashSet<>();
  private final Map<Viewer, Offer> offers = new HashMap<>();
  private ObjectNode status;

  /** A viewer's latest export, and the secret that fetches it once. */
  private record Offer(String secret, TableExport export) {}

  /** The tables together may take so many bytes. */
  public Viewers(
      Pipeline pipeline, Map<String, ServedTable> served, EventLoop loop, long tableBytes) {
    this.loop = loop;
    this.tables = new OpenTables(served, pipeline.live(), loop, tableBytes);
    this.desk = new TicketDesk(pipeline);
    this.greeting = Greeting.of(pipeline, served);
    this.job = new JobWatch(pipeline);
    this.status = job.status();
    job.start();
    loop.every(LOOK_EVERY, this::giveTurns);
    loop.every(Duration.ofSeconds(1), this::everySecond);
  }

  public int count() {
    return connected.size();
  }

  public Viewer connect(Viewer.Wire wire) {
    Viewer viewer = new Viewer(this, wire, greeting);
    connected.add(viewer);
    viewer.flush();
    return viewer;
  }

  /** The export that was offered under a secret, which is then spent. */
  public Optional<TableExport> claim(String secret) {
    Optional<Offer> offer =
        offers.values().stream().filter(o -> o.secret().equals(secret)).findAny();
    offer.ifPresent(offers.values()::remove);
    return offer.map(Offer::export);
  }

  String offer(Viewer viewer, TableExport export) {
    String secret = UUID.randomUUID().toString();
    offers.put(viewer, new Offer(secret, export));
    return secret;
  }

  void forget(Viewer viewer) {
    connected.remove(viewer);
    offers.remove(viewer);
  }

  OpenTables tables() {
    return tables;
  }

  TicketDesk desk() {
    return desk;
  }

  JobWatch job() {
    return job;
  }

  ObjectNode status() {
    return status;
  }

  /** A task for each, so that a fault at one viewer does not reach the others. */
  private void giveTurns() {
    connected.forEach(viewer -> loop.execute(viewer::flush));
  }

  private void everySecond() {
    tables.tidy();
    status = job.status();
  }

  @Override
  public void close() {
    loop.execute(tables::close);
    job.close();
    desk.close();
  }
}

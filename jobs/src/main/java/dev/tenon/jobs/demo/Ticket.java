package dev.tenon.jobs.demo;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.session.JoinRequest;
import dev.tenon.jobs.session.Session;
import dev.tenon.jobs.session.SessionJoin;
import dev.tenon.jobs.session.SessionListener;
import dev.tenon.jobs.session.SessionSettings;
import dev.tenon.jobs.watch.LiveGrid;
import dev.tenon.jobs.watch.SessionGrid;
import dev.tenon.schemas.UserException;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An order ticket: a few rows that a client joins to the prices while the job runs. */
final class Ticket implements SessionListener, AutoCloseable {
  private final SessionGrid rows =
      new SessionGrid("session: a client's ticket, joined while the job runs");
  private final Session session;
  private volatile @Nullable RuntimeException failure;

  Ticket(Pipeline pipeline) {
    session = Session.open(SessionSettings.of(pipeline), this);
    SessionJoin ticket = session.join("ticket", JoinRequest.to("prices").on("ric").key("line"));
    for (int line = 1; line <= 2; line++) {
      ticket.put(
          new TreeMap<>(
              Map.of(
                  "line",
                  line,
                  "ric",
                  MarketSimulator.INSTRUMENTS.get(2 * line),
                  "size",
                  250 * line)));
    }
  }

  LiveGrid grid() {
    return rows.grid();
  }

  void throwFailure() {
    RuntimeException failed = failure;
    if (failed != null) {
      throw failed;
    }
  }

  @Override
  public void changed(RowChange change) {
    rows.apply(change);
  }

  @Override
  public void rejected(Rejection rejection) {
    failure = new UserException("the demo's session was refused: " + rejection.reason());
  }

  @Override
  public void failed(RuntimeException cause) {
    failure = cause;
  }

  @Override
  public void close() {
    session.close();
  }
}

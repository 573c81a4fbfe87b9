package dev.tenon.server.table;

import dev.tenon.jobs.watch.TopicFollower;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table that is being followed for its viewers. Only the event loop calls it. */
public final class OpenTable {
  private final ServedTable served;
  private final OpenTables all;
  private final TableFeed feed;
  private KeptTable rows;
  private TableFeed.Progress progress = TableFeed.Progress.STARTING;
  private @Nullable String refusal;
  private int viewports;
  private long leftAt;

  OpenTable(ServedTable served, Supplier<TopicFollower> opener, EventLoop loop, OpenTables all) {
    this.served = served;
    this.all = all;
    this.rows = noRows();
    this.feed = new TableFeed(served, opener, loop, this::apply);
  }

  public ServedTable served() {
    return served;
  }

  /** Another instance whenever the topic is read from its start again. */
  public KeptTable rows() {
    return rows;
  }

  /** Until then its rows may be ones that were replaced long ago. */
  public boolean isLoaded() {
    return progress.caughtUp();
  }

  /** Why no changes can arrive for now. */
  public @Nullable String trouble() {
    return progress.trouble();
  }

  /** Says which records could not be decoded. */
  public @Nullable String faults() {
    return progress.faults();
  }

  /** Why the table is no longer followed. */
  public @Nullable String refusal() {
    return refusal;
  }

  /** The ordering of the present {@link #rows} for a query; refused if there is no room for it. */
  public LazyOrdering hold(RowQuery query) {
    if (rows.ordering(query).isEmpty() && !all.makeRoom(rows.orderingBytes())) {
      throw all.noRoomFor("another sort or filter of " + served.name());
    }
    return rows.hold(query);
  }

  /** A slice of an ordering, or null while that is being made. */
  public @Nullable List<KeptTable.KeptRow> slice(LazyOrdering ordering, int first, int count) {
    return all.slice(rows, ordering, first, count);
  }

  /** A viewport that {@link OpenTables#open} counted in has gone. */
  public void leave() {
    viewports--;
    leftAt = System.nanoTime();
  }

  void enter() {
    viewports++;
  }

  /** One that was refused does not wait, so that the next viewer has another try. */
  boolean isUnseenFor(Duration time) {
    return viewports == 0 && (refusal != null || System.nanoTime() - leftAt >= time.toNanos());
  }

  TableFeed feed() {
    return feed;
  }

  private void apply(TableFeed.Batch batch) {
    if (batch.startsOver()) {
      rows = noRows();
    }
    for (TableFeed.KeyedChange change : batch.changes()) {
      byte[] row = change.row();
      if (row == null) {
        rows.delete(change.key());
      } else {
        rows.put(change.key(), row);
      }
    }
    progress = batch.progress();
    if (!batch.changes().isEmpty() && !all.makeRoom(0)) {
      refusal =
          all.noRoomFor("more than %,d rows of %s".formatted(rows.size(), served.name()))
              .getMessage();
      feed.close();
      rows = noRows();
      progress = TableFeed.Progress.STARTING;
    }
  }

  private KeptTable noRows() {
    return new KeptTable(served.schema(), OpenTables.LOG_ROWS, OpenTables.BUCKET_ROWS);
  }
}

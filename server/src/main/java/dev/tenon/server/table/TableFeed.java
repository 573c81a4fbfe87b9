package dev.tenon.server.table;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.jobs.watch.TopicFollower;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Reads and decodes a table's topic on a thread of its own, and hands the changes to the event loop
 * in small batches. It goes on trying for as long as the topic is missing or Kafka fails.
 */
final class TableFeed implements TopicFollower.Visitor, AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration RETRY_AFTER = Duration.ofSeconds(2);
  private static final int BATCH_CHANGES = 128;
  private static final int BATCHES_WAITING = 2;

  private final ServedTable table;
  private final Supplier<TopicFollower> opener;
  private final EventLoop loop;
  private final Consumer<Batch> receiver;
  private final RowCells cells;
  private final int[] keyColumns;

  /** For a log that has a time. */
  private final @Nullable RowQuery newestFirst;

  private final KeyBuffer key = new KeyBuffer();
  private final Semaphore room = new Semaphore(BATCHES_WAITING);
  private final CountDownLatch closed = new CountDownLatch(1);
  private List<KeyedChange> changes = new ArrayList<>();
  private boolean startsOver;
  private long appended;
  private Progress progress = Progress.STARTING;

  /** A row, or null for a delete. */
  record KeyedChange(byte[] key, byte @Nullable [] row) {}

  /**
   * How reading goes.
   *
   * @param trouble why no changes can arrive for now
   * @param faults says which records could not be decoded
   */
  record Progress(boolean caughtUp, @Nullable String trouble, @Nullable String faults) {
    static final Progress STARTING = new Progress(false, null, null);
  }

  /** If it starts over, the rows before it no longer count. */
  record Batch(boolean startsOver, List<KeyedChange> changes, Progress progress) {}

  TableFeed(
      ServedTable table, Supplier<TopicFollower> opener, EventLoop loop, Consumer<Batch> receiver) {
    this.table = table;
    this.opener = opener;
    this.loop = loop;
    this.receiver = receiver;
    this.cells = new RowCells(table.schema());
    this.keyColumns = table.schema().keyPositions();
    String time = keyColumns.length == 0 ? table.schema().time() : null;
    this.newestFirst =
        time == null
            ? null
            : new RowQuery(
                List.of(new RowQuery.Sort(table.schema().position(time, "sort by"), true)),
                List.of());
  }

  void start() {
    Thread thread = new Thread(this::run, "tenon-serve-" + table.name());
    thread.setDaemon(true);
    thread.start();
  }

  private void run() {
    try {
      do {
        follow();
      } while (!closed.await(RETRY_AFTER.toMillis(), TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void follow() {
    try (TopicFollower follower = opener.get()) {
      startOver();
      while (closed.getCount() > 0) {
        follower.poll(POLL, this);
        progress =
            new Progress(
                follower.isCaughtUp(),
                follower.trouble().orElse(null),
                follower.faults().orElse(null));
        handOver();
      }
    } catch (IOException | RuntimeException e) {
      progress =
          new Progress(
              progress.caughtUp(),
              requireNonNullElse(e.getMessage(), e.toString()),
              progress.faults());
      handOver();
    }
  }

  @Override
  public void startOver() {
    changes.clear();
    startsOver = true;
    progress = Progress.STARTING;
  }

  @Override
  public void visit(Change.Kind kind, BinaryRowData row, long timestamp) {
    byte[] bytes = Rows.bytes(row);
    key.clear();
    if (keyColumns.length == 0) {
      key.putLong(~timestamp);
      key.putShortest(~appended++);
    }
    cells.at(bytes);
    for (int column : keyColumns) {
      KeyBuffer part = cells.key(column);
      key.putBytes(part.array(), 0, part.length());
    }
    byte[] rowKey = key.toBytes();
    if (newestFirst != null) {
      newestFirst.sortKey(cells, rowKey, key);
      rowKey = key.toBytes();
    }
    changes.add(new KeyedChange(rowKey, kind == Change.Kind.DELETE ? null : bytes));
    if (changes.size() == BATCH_CHANGES) {
      handOver();
    }
  }

  private void handOver() {
    Batch batch = new Batch(startsOver, changes, progress);
    changes = new ArrayList<>();
    startsOver = false;
    if (closed.getCount() > 0) {
      room.acquireUninterruptibly();
      loop.execute(
          () -> {
            room.release();
            if (closed.getCount() > 0) {
              receiver.accept(batch);
            }
          });
    }
  }

  @Override
  public void close() {
    closed.countDown();
    room.release();
  }
}

package dev.tenon.server.table;

import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.watch.TopicFollower;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The tables in memory. One is loaded when somebody first looks at it, and dropped when nobody has
 * for a while or its room is needed. Only the event loop calls this.
 */
public final class OpenTables implements AutoCloseable {
  public static final int LOG_ROWS = 100_000;
  static final int BUCKET_ROWS = 512;

  private static final int ROWS_IN_A_TURN = 16_384;
  private static final Duration KEPT_UNSEEN = Duration.ofMinutes(10);

  private final Map<String, ServedTable> served;
  private final LiveSettings settings;
  private final EventLoop loop;
  private final long mostBytes;
  private final Map<String, OpenTable> open = new LinkedHashMap<>();
  private boolean advancing;

  /** The tables together may take so many bytes. */
  public OpenTables(
      Map<String, ServedTable> served, LiveSettings settings, EventLoop loop, long mostBytes) {
    this.served = served;
    this.settings = settings;
    this.loop = loop;
    this.mostBytes = mostBytes;
  }

  public Collection<ServedTable> served() {
    return served.values();
  }

  /** Refuses a name that no served table has. */
  public ServedTable served(String name) {
    ServedTable table = served.get(name);
    if (table == null) {
      throw new UserException("no topic holds a table " + UserException.quote(name))
          .hint("the tables are " + Choices.offer(name, served.keySet()));
    }
    return table;
  }

  /** Counts a viewport in, until it calls {@link OpenTable#leave}. */
  public OpenTable open(ServedTable table) {
    KafkaTable topic = table.topic();
    if (topic == null) {
      throw new UserException("cannot show " + table.name() + ": it is in no topic")
          .hint("add it to the pipeline's outputs");
    }
    OpenTable opened = open.get(table.name());
    if (opened == null) {
      TopicFollower.Reach reach = new TopicFollower.Reach(LOG_ROWS);
      opened =
          new OpenTable(
              table, () -> new TopicFollower(table.name(), topic, settings, reach), loop, this);
      open.put(table.name(), opened);
      opened.feed().start();
    }
    opened.enter();
    return opened;
  }

  /** To be called about once a second. */
  public void tidy() {
    dropUnseenFor(KEPT_UNSEEN);
    open.values().forEach(table -> table.rows().cool());
  }

  @Nullable List<KeptTable.KeptRow> slice(
      KeptTable table, LazyOrdering ordering, int first, int count) {
    if (!ordering.isReady() && table.slots() <= ROWS_IN_A_TURN) {
      ordering.advance(ROWS_IN_A_TURN);
    }
    List<KeptTable.KeptRow> slice = ordering.slice(first, count);
    if (slice == null && !advancing) {
      advancing = true;
      loop.execute(this::advance);
    }
    return slice;
  }

  /**
   * Gives each table's oldest unfinished ordering a turn, and lets other tasks in before the next.
   */
  private void advance() {
    advancing = false;
    for (OpenTable table : open.values()) {
      advancing |= table.rows().advance(ROWS_IN_A_TURN);
    }
    if (advancing) {
      loop.execute(this::advance);
    }
  }

  /** Whether so many more bytes fit, if need be without the tables that nobody looks at. */
  boolean makeRoom(long more) {
    if (bytes() + more > mostBytes) {
      dropUnseenFor(Duration.ZERO);
    }
    return bytes() + more <= mostBytes;
  }

  UserException noRoomFor(String what) {
    return new UserException(
            "the server has no room for %s: its tables may take %,d MB"
                .formatted(what, mostBytes >> 20))
        .hint("give it a larger heap, as in TENON_JAVA_OPTS=-Xmx8g; tables may take half of it");
  }

  private void dropUnseenFor(Duration time) {
    for (OpenTable table : List.copyOf(open.values())) {
      if (table.isUnseenFor(time)) {
        table.feed().close();
        open.remove(table.served().name());
      }
    }
  }

  private long bytes() {
    return open.values().stream().mapToLong(table -> table.rows().bytes()).sum();
  }

  @Override
  public void close() {
    open.values().forEach(table -> table.feed().close());
  }
}

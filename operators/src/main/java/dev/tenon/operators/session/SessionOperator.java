package dev.tenon.operators.session;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Carries out commands, keyed by session. Its state is each session's joins, the ids of its rows
 * and one timer; a session without joins has none.
 *
 * <p>A session is heard when its command is carried out, and expires once the command topic has
 * been read up to that moment plus the allowed silence. After ten minutes of downtime, waiting
 * heartbeats are therefore heard before any timer fires. Commands that are carried out again count
 * from when they were sent, so a session that had expired does so again before any row goes out.
 */
final class SessionOperator extends AbstractStreamOperator<Change>
    implements OneInputStreamOperator<SessionCommand, Change>, Triggerable<String, VoidNamespace> {
  private static final long serialVersionUID = 1L;

  private final String table;
  private final Map<String, JoinableTable> joinable;
  private final long expireAfterMillis;
  private transient SessionRows rows;
  private transient ValueState<SessionState> sessions;
  private transient MapState<String, JoinDefinition> joins;
  private transient MapState<String, String> joinsByRowId;
  private transient InternalTimerService<VoidNamespace> timers;
  private transient boolean loaded;

  SessionOperator(String table, Map<String, JoinableTable> joinable, Duration expireAfter) {
    this.table = table;
    this.joinable = joinable;
    this.expireAfterMillis = expireAfter.toMillis();
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    KeyedStateStore state = context.getKeyedStateStore();
    sessions =
        state.getState(new ValueStateDescriptor<>("sessions", new SessionState.Serializer()));
    joins =
        state.getMapState(
            new MapStateDescriptor<>(
                "joins", StringSerializer.INSTANCE, new JoinDefinition.Serializer()));
    joinsByRowId =
        state.getMapState(
            new MapStateDescriptor<>("rows", StringSerializer.INSTANCE, StringSerializer.INSTANCE));
  }

  @Override
  public void open() {
    rows = new SessionRows(joinable);
    timers = getInternalTimerService("expiry", VoidNamespaceSerializer.INSTANCE, this);
  }

  @Override
  public void processElement(StreamRecord<SessionCommand> element) throws Exception {
    SessionCommand record = element.getValue();
    long expires = Math.min(record.sent(), timers.currentProcessingTime()) + expireAfterMillis;
    SessionState old = sessions.value();
    if (old != null && record.sent() != SessionCommand.JUST_NOW && old.expires() < record.sent()) {
      timers.deleteEventTimeTimer(VoidNamespace.INSTANCE, old.timer());
      expire(requireNonNull(record.session()), old);
      old = null;
    }
    SessionState session =
        old == null ? new SessionState(expires, expires, 0, 0) : old.expiring(expires);
    try {
      session =
          carryOut(requireNonNull(record.session()), CommandParser.parse(record.json()), session);
    } catch (UserException e) {
      output.collect(Reject.TAG, new StreamRecord<>(record.reject(table, e.getMessage())));
    }
    if (session.joins() > 0) {
      sessions.update(session);
      if (old == null) {
        timers.registerEventTimeTimer(VoidNamespace.INSTANCE, session.timer());
      }
    } else if (old != null) {
      sessions.clear();
      timers.deleteEventTimeTimer(VoidNamespace.INSTANCE, session.timer());
    }
  }

  /** Whatever refuses a command does so before anything has changed. */
  private SessionState carryOut(String id, CheckedCommand command, SessionState session)
      throws Exception {
    if (command instanceof CheckedCommand.Open open) {
      return openJoin(open, session);
    } else if (command instanceof CheckedCommand.Put put) {
      return put(id, put, session);
    } else if (command instanceof CheckedCommand.Delete delete) {
      String rowId = RowId.of(id, delete.join(), join(delete.join()).key(), delete.row());
      if (!joinsByRowId.contains(rowId)) {
        return session;
      }
      joinsByRowId.remove(rowId);
      send(rows.delete(rowId));
      return session.plus(0, -1);
    } else if (command instanceof CheckedCommand.Drop drop) {
      join(drop.join());
      joins.remove(drop.join());
      return session.plus(-1, -deleteRows(drop.join()::equals));
    } else if (command instanceof CheckedCommand.Close && session.joins() > 0) {
      joins.clear();
      return session.plus(-session.joins(), -deleteRows(join -> true));
    }
    return session;
  }

  /** The same join again changes nothing, so that a client may repeat itself. */
  private SessionState openJoin(CheckedCommand.Open open, SessionState session) throws Exception {
    rows.check(open.definition());
    JoinDefinition existing = joins.get(open.join());
    if (open.definition().equals(existing)) {
      return session;
    }
    if (existing != null) {
      throw new UserException(
              "the session has another join named " + UserException.quote(open.join()))
          .hint("drop it first");
    }
    if (session.joins() >= Limits.SESSION_JOINS) {
      throw new UserException(
          "a session may have at most %d joins".formatted(Limits.SESSION_JOINS));
    }
    joins.put(open.join(), open.definition());
    return session.plus(1, 0);
  }

  private SessionState put(String id, CheckedCommand.Put put, SessionState session)
      throws Exception {
    JoinDefinition join = join(put.join());
    String rowId = RowId.of(id, put.join(), join.key(), put.row());
    Change change = rows.put(rowId, join, put.row());
    boolean added = !joinsByRowId.contains(rowId);
    if (added) {
      if (session.rows() >= Limits.SESSION_ROWS) {
        throw new UserException(
            "a session may have at most %d rows".formatted(Limits.SESSION_ROWS));
      }
      joinsByRowId.put(rowId, put.join());
    }
    send(change);
    return session.plus(0, added ? 1 : 0);
  }

  private JoinDefinition join(String name) throws Exception {
    JoinDefinition join = joins.get(name);
    if (join == null) {
      throw new UserException("the session has no join named " + UserException.quote(name))
          .hint("open it with a join command; a session that was closed or has expired has none");
    }
    return join;
  }

  private int deleteRows(Predicate<String> ofJoin) throws Exception {
    int count = 0;
    for (Iterator<Map.Entry<String, String>> all = joinsByRowId.iterator(); all.hasNext(); ) {
      Map.Entry<String, String> row = all.next();
      if (ofJoin.test(row.getValue())) {
        send(rows.delete(row.getKey()));
        all.remove();
        count++;
      }
    }
    if (joinsByRowId.isEmpty()) {
      joinsByRowId.clear(); // the heap backend keeps a map that its iterator has emptied
    }
    return count;
  }

  @Override
  public void onEventTime(InternalTimer<String, VoidNamespace> timer) throws Exception {
    SessionState session = requireNonNull(sessions.value());
    if (session.expires() > timer.getTimestamp()) {
      sessions.update(
          new SessionState(session.expires(), session.expires(), session.joins(), session.rows()));
      timers.registerEventTimeTimer(VoidNamespace.INSTANCE, session.expires());
    } else {
      expire(timer.getKey(), session);
    }
  }

  private void expire(String id, SessionState session) throws Exception {
    carryOut(id, new CheckedCommand.Close(), session);
    sessions.clear();
  }

  @Override
  public void onProcessingTime(InternalTimer<String, VoidNamespace> timer) {}

  @Override
  public void processWatermark(Watermark readUpTo) throws Exception {
    super.processWatermark(readUpTo);
    if (!loaded) {
      loaded = true;
      send(Change.LOADED);
    }
  }

  private void send(Change change) {
    output.collect(new StreamRecord<>(change));
  }
}

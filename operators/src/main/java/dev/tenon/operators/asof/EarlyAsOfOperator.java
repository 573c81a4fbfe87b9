package dev.tenon.operators.asof;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.ProcessingTimer;
import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.series.BoundOffset;
import dev.tenon.operators.series.Series;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.EventBuffer;
import dev.tenon.operators.timeline.store.MapKey;
import dev.tenon.operators.timeline.store.Shard;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * The as-of join that does not wait. A left row goes out with the best match so far, and stays open
 * until time has passed it. Right rows that may change open rows mark their key, whose open rows
 * are worked out again a moment later, so a burst of right rows sends each of them once.
 *
 * <p>An open row is an entry in the shard's map, under its key, time and unique columns: the left
 * event and the result last sent. Its key's queue lists those entries. The left may itself be the
 * result of an early join, whose changes then replace the open row.
 */
final class EarlyAsOfOperator extends SearchingAsOfOperator {

  private static final long serialVersionUID = 1L;
  private static final long REVISION_MILLIS = 50;

  /** After the key, this tells an open row from the elements of the key's series and queue. */
  private static final int OPEN_ROW = 0x7f;

  private static final byte[] NO_ROW = {};

  private final KeyEncoder unique;
  private final BoundOffset.OfTime toEnd;
  private transient Map<Shard, Set<MapKey>> marked;
  private transient ProcessingTimer alarm;
  private transient RowView view;
  private transient KeyBuffer id;
  private transient EventBuffer scratch;

  EarlyAsOfOperator(String name, BoundAsOf join, TimedInput left, TimedInput right) {
    super(
        name,
        join,
        left,
        right,
        new Waiting(join.stretch().delay(), Duration.ZERO, /* hasGrace= */ true),
        1);
    this.unique =
        KeyEncoder.of(left.schema(), left.schema().positions(join.spec().earlyKey(), "key by"));
    this.toEnd = BoundOffset.OfTime.of(join.stretch().to());
  }

  @Override
  public void open() throws Exception {
    marked = new LinkedHashMap<>();
    alarm = new ProcessingTimer(getProcessingTimeService(), this::reviseMarked);
    view = new RowView(left.schema().width());
    id = new KeyBuffer();
    scratch = new EventBuffer();
    super.open();
  }

  @Override
  protected boolean queuesRightRows() {
    return false;
  }

  @Override
  protected void check(Event row) {
    id.clear();
    if (isLeft(row) && !unique.encode(row.row(view), id)) {
      throw new UserException("its key, %s, has a null".formatted(unique.describe(row.row(view))));
    }
  }

  @Override
  protected void takeUnmatchable(Event row) {
    if (isLeft(row) && !row.isDelete()) {
      super.takeUnmatchable(row);
    } else if (isLeft(row)) {
      sendDelete(row);
    }
  }

  @Override
  protected void await(Event row, Event due, Shard shard) throws Exception {
    state.load(shard, row.key());
    MapKey entry = entryOf(row);
    byte[] open = shard.map().get(entry);
    if (open == null) {
      super.await(row, due, shard);

      long end = Math.max(lastOpenMillis(), toEnd.apply(row.time()).getMillisecond());
      state.setNote(ByteBuffer.allocate(Long.BYTES).putLong(end).array());
      state.queue(0).add(entry.toBytes());
    }
    store(entry, row, revise(row, open == null ? NO_ROW : sentOf(open)), shard);
    save(shard);
  }

  /** No right row after this millisecond can change an open row of the current key. */
  private long lastOpenMillis() {
    return state.queue(0).isEmpty() ? Long.MIN_VALUE : ByteBuffer.wrap(state.note()).getLong();
  }

  @Override
  protected TimestampData add(Event row, Shard shard) {
    TimestampData time = super.add(row, shard);
    if (time.getMillisecond() <= lastOpenMillis()) {
      marked.computeIfAbsent(shard, any -> new LinkedHashSet<>()).add(row.key().copy());
      alarm.setIn(REVISION_MILLIS);
    }
    return time;
  }

  /** Closes a row, or answers one that came late. */
  @Override
  protected void answer(Event row, Shard shard) throws Exception {
    MapKey entry = entryOf(row);
    byte[] open = shard.map().get(entry);
    if (open == null) {
      if (row.isDelete()) {
        sendDelete(row);
      } else {
        super.answer(row, shard);
      }
      return;
    }
    Event latest = new Event().pointTo(open, 0);
    revise(latest, sentOf(open));
    unmatched.add(latest.isDelete() || lookup.joiner().hasMatch() ? 0 : 1);
    shard.map().remove(entry);
    Series<byte[]> entries = state.queue(0);
    while (!entries.isEmpty() && shard.map().get(MapKey.of(entries.get(entries.first()))) == null) {
      entries.removeFirst();
    }
  }

  /** The marks are not in state. */
  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    reviseMarked();
  }

  private void reviseMarked() throws Exception {
    for (Map.Entry<Shard, Set<MapKey>> keys : marked.entrySet()) {
      enter(keys.getKey());
      for (MapKey key : keys.getValue()) {
        reviseKey(key, keys.getKey());
      }
    }
    marked.clear();
  }

  private void reviseKey(MapKey key, Shard shard) throws Exception {
    state.load(shard, key);
    Series<byte[]> entries = state.queue(0);
    if (entries.isEmpty()) {
      return;
    }
    for (long number = entries.first(); number < entries.end(); number++) {
      MapKey entry = MapKey.of(entries.get(number));
      byte[] open = shard.map().get(entry);
      if (open != null) {
        Event row = new Event().pointTo(open, 0);
        byte[] sent = sentOf(open);
        byte[] revised = revise(row, sent);
        if (!Arrays.equals(revised, sent)) {
          store(entry, row, revised, shard);
        }
      }
      keepWithinBudget(shard);
    }
    state.save();
  }

  /** Sends a left row's result unless it is the one last sent, and returns it. */
  private byte[] revise(Event row, byte[] sent) {
    BinaryRowData joined = row.isDelete() ? null : lookup.join(row, rights()).finish();
    byte[] result = joined == null ? NO_ROW : Rows.bytes(joined);
    if (joined != null && !Arrays.equals(result, sent)) {
      send(Change.put(result));
    } else if (joined == null && sent.length > 0) {
      sendDelete(row);
    }
    return result;
  }

  /** It has all of the left's columns, by which a following early join finds the row. */
  private void sendDelete(Event row) {
    send(Change.delete(Rows.bytes(lookup.start(row).row())));
  }

  private void store(MapKey entry, Event row, byte[] sent, Shard shard) throws Exception {
    scratch.clear();
    scratch.addWithoutKey(row);
    scratch.addBytes(sent, 0, sent.length);
    shard.map().put(entry, scratch.array(), scratch.size());
  }

  private static byte[] sentOf(byte[] open) {
    return Arrays.copyOfRange(open, new Event().pointTo(open, 0).end(), open.length);
  }

  private MapKey entryOf(Event row) {
    id.clear();
    id.putBytes(row.key().toBytes(), 0, row.key().length());
    id.putByte(OPEN_ROW);
    KeyEncoder.put(Comparison.Domain.TIME, row.time(), id);
    unique.encode(row.row(view), id);
    return MapKey.of(id.toBytes());
  }
}

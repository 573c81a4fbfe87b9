package dev.tenon.operators.view;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.PublishedGeneration;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.live.keyed.KeyedChange;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.operators.rows.RowJoiner;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.JoinKind;
import java.io.IOException;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Adds the right table's current rows to each row of a log, keyed by the join key. Its state is the
 * right table, and until that is loaded the log rows that came early; the log's time waits with
 * them.
 */
final class LogJoinOperator extends TwoTableOperator<KeyedChange, Change> {
  private static final long serialVersionUID = 1L;

  private final LiveStep step;
  private final JoinSides sides;
  private final ValueStateDescriptor<Long> earlyCountDescriptor =
      new ValueStateDescriptor<>("early count", LongSerializer.INSTANCE);
  private transient HeapBudget.Share heap;
  private transient PublishedGeneration publication;
  private transient RowStore store;
  private transient RowJoiner joiner;
  private transient Tally rowsOut;
  private transient ValueState<Long> earlyCount;
  private transient MapState<Long, Change> earlyRows;
  private transient @Nullable Watermark heldWatermark;
  private transient @Nullable Boolean heldIdleness;

  LogJoinOperator(LiveStep step, JoinSides sides) {
    this.step = step;
    this.sides = sides;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    KeyedStateStore state = context.getKeyedStateStore();
    publication = new PublishedGeneration(context);
    heap = HeapBudget.forCaches(HeapBudget.CACHE_BYTES, 2);
    store = new RowStore(getKeyedStateBackend(), state, sides, heap);
    rowsOut = Tally.open(getRuntimeContext(), step.name(), Tally.What.ROWS_OUT);
    joiner = new RowJoiner(sides.layout());
    earlyCount = state.getState(earlyCountDescriptor);
    earlyRows =
        state.getMapState(
            new MapStateDescriptor<>(
                "early rows", LongSerializer.INSTANCE, new Change.Serializer()));
  }

  @Override
  public void processElement1(StreamRecord<KeyedChange> element) throws Exception {
    KeyedChange keyed = element.getValue();
    if (publication.isLive()) {
      join(keyed.key(), keyed.change());
    } else {
      long count = requireNonNullElse(earlyCount.value(), 0L);
      earlyRows.put(count, keyed.change());
      earlyCount.update(count + 1);
    }
  }

  @Override
  public void processElement2(StreamRecord<RowUpdate> element) throws IOException {
    store.apply(JoinSide.RIGHT, element.getValue());
  }

  private void join(EncodedKey joinKey, Change change) throws IOException {
    Bucket bucket = store.bucket(joinKey);
    BinaryRowData left = Rows.wrap(change.row(), sides.table(JoinSide.LEFT).width());
    boolean matched = bucket.rows(JoinSide.RIGHT) > 0;
    if (matched && sides.how().hasRightColumns()) {
      store.forEachRow(
          bucket, JoinSide.RIGHT, right -> send(change, joiner.join(left, right.row())));
    } else if (matched ? sides.how() == JoinKind.SEMI : sides.keepsUnmatched(JoinSide.LEFT)) {
      send(change, joiner.join(left, null));
    }
  }

  private void send(Change origin, BinaryRowData row) {
    rowsOut.add(1);
    output.collect(
        new StreamRecord<>(
            new Change(
                Change.Kind.PUT,
                Rows.bytes(row),
                origin.partition(),
                origin.offset(),
                origin.history())));
  }

  @Override
  void loaded(JoinSide side) throws Exception {
    if (side == JoinSide.RIGHT && !publication.isLive()) {
      this.<EncodedKey>getKeyedStateBackend()
          .applyToAllKeys(
              VoidNamespace.INSTANCE,
              VoidNamespaceSerializer.INSTANCE,
              earlyCountDescriptor,
              (key, count) -> joinEarlyRows(key, count.value()));
      publication.set(step.born());
      passOnTime();
    }
    if (bothLoaded()) {
      output.collect(new StreamRecord<>(Change.LOADED));
    }
  }

  private void joinEarlyRows(EncodedKey key, long count) throws Exception {
    for (long i = 0; i < count; i++) {
      Change change = earlyRows.get(i);
      earlyRows.remove(i);
      join(key, change);
      setCurrentKey(key);
    }
    earlyCount.clear();
  }

  @Override
  public void processWatermark1(Watermark mark) {
    heldWatermark = mark;
    passOnTime();
  }

  @Override
  public void processWatermark2(Watermark mark) {}

  @Override
  protected void onIdleness(int input, boolean idle) {
    if (input == JoinSide.LEFT.ordinal()) {
      heldIdleness = idle;
      passOnTime();
    }
  }

  private void passOnTime() {
    if (publication.isLive()) {
      if (heldWatermark != null) {
        output.emitWatermark(heldWatermark);
      }
      if (heldIdleness != null) {
        sendIdleness(heldIdleness);
      }
      heldWatermark = null;
      heldIdleness = null;
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    store.flush();
    publication.snapshot();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(heap);
    super.close();
  }
}

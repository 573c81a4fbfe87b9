package dev.tenon.operators.view;

import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.ProcessingTimer;
import dev.tenon.operators.live.SlicedWork;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.live.keyed.KeyedPublication;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.view.resolve.ResultBlock;
import dev.tenon.operators.view.resolve.ResultBlock.Kind;
import dev.tenon.operators.view.resolve.ResultPartitioner;
import dev.tenon.schemas.layout.JoinSide;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/**
 * The second stage, keyed by the join key. Its state is both inputs' current rows, freed as they
 * are deleted. Until both inputs are loaded it only stores; then it sends every result row, by a
 * {@link KeyedPublication}, and the rows that each update alters.
 *
 * <p>With conflation, and for a row with very many partners, updates wait a moment and are netted
 * before they fan out. A thousand queued ticks of a price with a million orders then cost one
 * fan-out, and a barrier behind them gets through. Nothing waits past a barrier.
 */
final class MatchOperator extends TwoTableOperator<RowUpdate, ResultBlock> {
  private static final long serialVersionUID = 1L;
  private static final int MANY_PARTNERS = 256;
  private static final long GATHER_MILLIS = 5;

  private record Half(JoinSide side, RowUpdate update) {}

  private final LiveStep step;
  private final JoinSides sides;
  private final long cacheBytes;
  private final long sliceMillis;
  private final long conflationMillis;
  private transient HeapBudget.Share heap;
  private transient KeyedPublication publication;
  private transient SlicedWork publishing;
  private transient boolean owesLoaded;
  private transient RowStore store;
  private transient ResultPartitioner outbox;
  private transient ResultRows results;
  private transient ViewRules rules;
  private transient DeferredUpdates deferred;
  private transient Tally fanOut;
  private transient ProcessingTimer alarm;
  private transient long nextRelease;

  /**
   * Moves taken in while loading. Their other halves may be with subtasks that are live already.
   */
  private transient List<Half> unannounced;

  MatchOperator(LiveStep step, JoinSides sides, long cacheBytes, long sliceMillis) {
    this.step = step;
    this.sliceMillis = sliceMillis;
    this.sides = sides;
    this.cacheBytes = cacheBytes;
    this.conflationMillis = sides.spec().conflation().toMillis();
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {

    heap = HeapBudget.forCaches(cacheBytes, 3);
    store = new RowStore(getKeyedStateBackend(), context.getKeyedStateStore(), sides, heap);
    publication =
        new KeyedPublication(
            step,
            context,
            getKeyedStateBackend(),
            getRuntimeContext().getTaskInfo().getMaxNumberOfParallelSubtasks(),
            RowStore.BUCKETS,
            this::postAll);
  }

  @Override
  public void open() {
    int targets = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
    outbox = new ResultPartitioner(targets, block -> output.collect(new StreamRecord<>(block)));
    results = new ResultRows(sides, outbox);
    rules = new ViewRules(sides, store, results);
    deferred = new DeferredUpdates();
    alarm = new ProcessingTimer(getProcessingTimeService(), this::releaseOnTime);
    unannounced = new ArrayList<>();
    fanOut = Tally.open(getRuntimeContext(), step.name(), Tally.What.FAN_OUT);
    publishing = new SlicedWork(getProcessingTimeService(), sliceMillis, this::publishMore);
    if (publication.isOwing()) {
      publishing.startSoon();
    }
  }

  @Override
  public void processElement1(StreamRecord<RowUpdate> element) throws Exception {
    take(JoinSide.LEFT, element.getValue());
  }

  @Override
  public void processElement2(StreamRecord<RowUpdate> element) throws Exception {
    take(JoinSide.RIGHT, element.getValue());
  }

  private void take(JoinSide side, RowUpdate update) throws Exception {
    publish(update.joinKey());
    boolean moves = update.move() != RowUpdate.STAYS;
    if (!publication.isLive()) {
      store.apply(side, update);
      if (moves) {
        unannounced.add(
            new Half(side, new RowUpdate(update.joinKey(), update.rowKey(), null, update.move())));
      }
    } else if (conflationMillis > 0
        || deferred.holdsRowOf(side, update)
        || store.bucket(update.joinKey()).rows(side.other()) > MANY_PARTNERS) {
      defer(side, update);
    } else {
      apply(side, update, moves ? List.of(update) : List.of());
      outbox.flush();
    }
  }

  private void apply(JoinSide side, RowUpdate update, List<RowUpdate> moves) throws IOException {
    for (RowUpdate half : moves) {
      results.move(Kind.MOVE_BEGINS, side, half);
    }
    long before = outbox.rows();
    rules.postChanges(side, update, store.apply(side, update));
    if (side == JoinSide.RIGHT) {
      fanOut.add(outbox.rows() - before);
    }
    for (RowUpdate half : moves) {
      results.move(Kind.MOVE_ENDS, side, half);
    }
  }

  private void defer(JoinSide side, RowUpdate update) throws IOException {
    deferred.add(side, update);
    if (deferred.bytes() > heap.bytes()) {
      releaseDeferred();
    } else if (!alarm.isSet()) {
      alarm.setAt(Math.max(now() + GATHER_MILLIS, nextRelease));
    }
  }

  /** Other input gets as long a turn as this fan-out took, or a crowded key would starve it. */
  private void releaseOnTime() throws IOException {
    if (!deferred.isEmpty()) {
      long start = now();
      releaseDeferred();
      nextRelease = start + Math.max(conflationMillis, 2 * (now() - start));
    }
  }

  private void releaseDeferred() throws IOException {
    for (DeferredUpdates.Netted netted : deferred.drain()) {
      apply(netted.side, netted.newest, netted.moves);
    }
    outbox.flush();
  }

  private long now() {
    return getProcessingTimeService().getCurrentProcessingTime();
  }

  @Override
  void loaded(JoinSide side) throws Exception {
    if (!bothLoaded()) {
      return;
    }
    if (!publication.isLive()) {
      store.flush();
      publication.begin();
      announce(Kind.MOVE_BEGINS);
      for (Half half : unannounced) {
        publish(half.update.joinKey());
      }
      announce(Kind.MOVE_ENDS);
      unannounced.clear();
    }
    owesLoaded = true;
    publishing.start();
  }

  private void announce(Kind kind) throws IOException {
    for (Half half : unannounced) {
      results.move(kind, half.side, half.update);
    }
  }

  /** Sends a join key's rows now if a consumer still lacks them, since they are about to change. */
  private void publish(EncodedKey joinKey) throws Exception {
    publication.beforeChange(joinKey);
    outbox.history(0);
  }

  private SlicedWork.Rest publishMore() throws Exception {
    SlicedWork.Rest rest = publication.sendMore();
    outbox.history(0);
    outbox.flush();
    if (rest == SlicedWork.Rest.NONE && owesLoaded) {
      owesLoaded = false;
      releaseDeferred();
      signalLoaded();
    }
    return rest;
  }

  private void postAll(EncodedKey joinKey, int history) throws IOException {
    outbox.history(history);
    rules.postAll(store.stored(joinKey));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    announce(Kind.MOVE_BEGINS);
    announce(Kind.MOVE_ENDS);
    unannounced.clear();
    releaseDeferred();
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    store.flush();
    publication.snapshot();
  }

  @Override
  public void finish() throws Exception {
    // Timers end with the input, and a program whose inputs end must get every row.
    while (publishMore() != SlicedWork.Rest.NONE) {}
    releaseDeferred();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(heap);
    super.close();
    if (publication != null) {
      publication.close();
    }
  }
}

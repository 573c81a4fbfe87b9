package dev.tenon.operators.timeline;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.ProcessingTimer;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.live.StrictWatermark;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.MapKey;
import dev.tenon.operators.timeline.store.Shard;
import java.io.Serializable;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * The base of operators that act when event time passes. It hands each row to {@link #arrive}, and
 * each queued event to {@link #due} once the watermark has reached it, shard by shard and in order.
 *
 * <p>When all inputs are idle, time moves to the newest time seen. When they have stayed so for
 * {@link Waiting#patience}, whatever still waits comes due as well.
 *
 * <p>Its result is loaded once its inputs are and time has passed the rows that they held. After an
 * edit it can make its state again, by a {@link Replay}.
 */
public abstract class TimelineOperator extends SignalOperator<Change> {
  /** The most that one subtask keeps on the heap, if that is less than its share. */
  public static final ConfigOption<MemorySize> MEMORY =
      ConfigOptions.key("tenon.event-time.memory").memoryType().defaultValue(MemorySize.MAX_VALUE);

  private static final long serialVersionUID = 1L;

  /** How long rows that come from an idle input wait for it to say that it is active. */
  private static final Duration WAKING = Duration.ofSeconds(1);

  /**
   * How long the end of the load waits for time to pass it: a little longer than idleness takes.
   */
  private static final Duration LOAD_PATIENCE = Duration.ofSeconds(7);

  /**
   * How results lag behind time.
   *
   * @param holdBack how much older than the watermark a result's time may be
   * @param patience how long all inputs are idle before waiting results go out
   * @param hasGrace whether idleness moves time only as a {@link LaggingWatermark} allows
   */
  public record Waiting(Duration holdBack, Duration patience, boolean hasGrace)
      implements Serializable {
    public Waiting(Duration holdBack, Duration patience) {
      this(holdBack, patience, false);
    }
  }

  private final String name;
  private final List<TimedInput> inputs;
  private final Waiting waiting;
  private int replayed;
  private transient ShardSet shards;
  private transient CombinedWatermark progress;
  private transient LaggingWatermark grace;
  private transient Replay replay;
  private transient long replayLimit;
  private transient BitSet loaded;
  private transient long newestLoaded;
  private transient boolean sentLoaded;
  private transient IdleTimer timer;
  private transient Tally rowsIn;
  private transient Tally rowsOut;

  private transient long rejected;
  private transient volatile long watermark;
  private transient long sentWatermark;
  private transient long sentStrictWatermark;

  /** The results have the time column of the first input. */
  protected TimelineOperator(String name, List<TimedInput> inputs, Waiting waiting) {
    this.name = name;
    this.inputs = List.copyOf(inputs);
    this.waiting = waiting;
  }

  /** Tells the operator who it is, before it is added to a job. */
  public final void runAs(LiveStep step) {
    replayed = step.replayed();
  }

  /** Takes a row as it arrives, late or not. */
  protected abstract void arrive(Event row, Shard shard) throws Exception;

  /** Takes an event from the shard's queue. */
  protected abstract void due(Event event, Shard shard) throws Exception;

  /** The last millisecond at which something that waits at this watermark can come due. */
  protected abstract long lastDeadline(long watermark);

  /**
   * In a shard that a {@link Replay} is about to empty, the time from which a key's rows have not
   * gone out, for each input whose rows wait. None if the cut says that, as it does unless a row of
   * the other input can end their wait: the replay may have other rows.
   */
  protected List<TimestampData> firstUnsent(MapKey key, Shard old) throws Exception {
    return List.of();
  }

  /** Notes those times in the emptied shard, and keeps the key until after a millisecond. */
  protected void oweFrom(MapKey key, List<TimestampData> times, Shard shard, long keptPast)
      throws Exception {}

  protected final boolean isReplaying() {
    return replay.isUnderWay();
  }

  /** Follows each move of time, and each word from the inputs that might have moved it. */
  void settle() throws Exception {}

  final Iterable<Shard> shards() {
    return shards;
  }

  /** How far an input's time has really come, with no idleness to help it. */
  final long strictTime(int input) {
    return progress.strict(input);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    replay = new Replay(replayed, context);
  }

  @Override
  public void open() throws Exception {
    loaded = new BitSet();
    replayLimit = Long.MAX_VALUE;
    MapState<Long, byte[]> pages = getKeyedStateStore().getMapState(Shard.descriptor());
    shards = new ShardSet(this, getRuntimeContext().getJobConfiguration().get(MEMORY).getBytes());
    shards.open(
        getRuntimeContext().getTaskInfo(),
        key -> {
          Shard shard = replay.begins() ? replay.emptied(key, pages, this) : new Shard(key, pages);
          if (replay.isUnderWay()) {
            replayLimit = Math.min(replayLimit, replay.cut().watermark());
          }
          return shard;
        });
    timer = new IdleTimer(getProcessingTimeService());
    progress = new CombinedWatermark(inputs.size());
    grace = new LaggingWatermark();

    watermark = shards.watermark().orElse(Long.MIN_VALUE);
    sentWatermark = Long.MIN_VALUE;
    sentStrictWatermark = Long.MAX_VALUE;
    rowsIn = tally(Tally.What.ROWS_IN);
    rowsOut = tally(Tally.What.ROWS_OUT);

    MetricGroup group = Tally.metrics(getMetricGroup(), name);
    group.gauge("waiting-rows", (Gauge<Long>) shards::waitingRows);
    group.gauge("watermark-lag", (Gauge<Long>) this::watermarkLag);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    shards.store();
    replay.snapshot();
  }

  @Override
  public void close() throws Exception {
    if (shards != null) {
      shards.close();
    }
    super.close();
  }

  protected final Tally tally(Tally.What what) {
    return Tally.open(getRuntimeContext(), name, what);
  }

  protected final void send(BinaryRowData row) {
    send(Change.put(Rows.bytes(row)));
  }

  protected final void send(Change change) {
    send(change, !replay.isUnderWay());
  }

  /** What is not news is history, for the consumers that came with the last replay. */
  protected final void send(Change change, boolean isNews) {
    rowsOut.add(1);
    int history = isNews ? 0 : replayed;
    output.collect(
        new StreamRecord<>(
            history == 0
                ? change
                : new Change(
                    change.kind(), change.row(), change.partition(), change.offset(), history)));
  }

  protected final void reject(TimedInput input, Event row, String reason) {
    reject(input.reject(reason, row));
  }

  /** Also logs the first reject and ever fewer after it, for a program that does not read them. */
  protected final void reject(Reject reject) {
    if (Long.bitCount(++rejected) == 1) {
      LOG.warn(
          "{} has set aside {} rows, the last from {}: {}",
          name,
          rejected,
          reject.table(),
          reject.reason());
    }

    output.collect(Reject.TAG, new StreamRecord<>(reject));
  }

  protected final void onBlock(int input, EventBlock block) throws Exception {
    Shard shard = shards.get(block.shard());
    enter(shard);
    if (replay.isUnderWay() && input == 0 && !block.history()) {
      replay.hold(block.bytes());
    } else {
      take(input, block.bytes(), shard);
    }
    if (progress.isIdle()) {
      timer.set(WAKING, this::followInputs);
    }
  }

  private void take(int input, byte[] block, Shard shard) throws Exception {
    Event row = new Event();
    for (int at = 0; at < block.length; at = row.end()) {
      row.pointTo(block, at);
      if (row.partition() < 0) {
        row.arrivedAs(shard.nextArrival());
      }
      shard.newest[input] = Math.max(shard.newest[input], row.millis());
      rowsIn.add(1);
      grace.count();
      arrive(row, shard);
      keepWithinBudget(shard);
    }
  }

  @Override
  protected final void onLoaded(int input) throws Exception {
    if (loaded.get(input)) {
      return;
    }
    loaded.set(input);
    if (loaded.cardinality() < inputs.size()) {
      return;
    }
    newestLoaded = shards.newestRow(0);
    if (replay.isUnderWay()) {
      endReplay();
      followInputs();
    } else if (watermark >= newestLoaded) {
      sendLoaded();
    } else {
      new ProcessingTimer(getProcessingTimeService(), this::sendLoaded)
          .setIn(LOAD_PATIENCE.toMillis());
    }
  }

  private void endReplay() throws Exception {
    for (Shard shard : shards) {
      enter(shard);
      Replay.Cut cut = replay.cut();
      shards.moveTo(shard, cut.watermark(), cut.horizon(), Shard.newBatch(), this::due);
    }
    watermark = shards.watermark().orElse(watermark);
    replay.end();
    sendLoaded();
    for (Shard shard : shards) {
      enter(shard);
      replay.release(block -> take(0, block, shard));
    }
  }

  private void sendLoaded() {
    if (!sentLoaded) {
      sentLoaded = true;
      output.collect(new StreamRecord<>(Change.LOADED));
    }
  }

  protected final void onWatermark(int input, Watermark mark) throws Exception {
    progress.watermark(input, mark.getTimestamp());
    // An input that had ended before a restore does not run again, so it sends no signal.
    if (mark.getTimestamp() == Long.MAX_VALUE) {
      onLoaded(input);
    }
    followInputs();
  }

  @Override
  public final void processWatermark(WatermarkEvent event) {
    onStrictWatermark(0, event);
  }

  /** The ordinary watermark follows, so time need not move yet. */
  final void onStrictWatermark(int input, WatermarkEvent event) {
    StrictWatermark.of(event)
        .ifPresentOrElse(
            time -> progress.strictWatermark(input, time), () -> output.emitWatermark(event));
  }

  @Override
  protected final void onIdleness(int input, boolean idle) throws Exception {
    progress.idleness(input, idle);
    followInputs();
  }

  private void followInputs() throws Exception {
    timer.cancel();
    boolean idle = progress.isIdle();
    if (replay.isUnderWay()) {
      long reached = Math.min(idle ? watermark : progress.slowestActive(), replayLimit);
      if (reached > watermark) {
        moveTo(reached, reached);
        sendWatermark(heldBack(reached));
      }
      return;
    }
    long time =
        Math.max(watermark, withGrace(idle ? progress.newest(shards) : progress.slowestActive()));
    if (time > watermark) {
      moveTo(time, time);
    }
    settle();
    if (progress.hasStrict()) {
      sendStrictWatermark(heldBack(Math.min(time, progress.strict())));
    }
    sendWatermark(heldBack(time));
    if (loaded.cardinality() == inputs.size() && time >= newestLoaded) {
      sendLoaded();
    }
    // Going idle with rows in hand would let the next step move on without them.
    sendIdleness(idle && (waiting.patience().isZero() || shards.waitingRows() == 0));
    if (idle && time > Long.MIN_VALUE && !waiting.patience().isZero()) {
      timer.set(waiting.patience(), this::giveUpWaiting);
    }
  }

  private long withGrace(long time) {
    return waiting.hasGrace()
        ? Math.max(grace.allow(time), Math.min(time, progress.strict()))
        : time;
  }

  /** The start and the end of time stay as they are. */
  private long heldBack(long time) {
    long millis = waiting.holdBack().plusNanos(999_999).toMillis();
    return time == Long.MAX_VALUE ? time : Math.max(time, Long.MIN_VALUE + millis) - millis;
  }

  private void giveUpWaiting() throws Exception {
    long horizon = lastDeadline(watermark);
    // An input that has ended may have rows beyond the watermark. Time must pass those that are
    // used.
    long newestRow = Math.max(shards.newestRow(0), shards.newestRow(1));
    moveTo(Math.max(watermark, Math.min(horizon, newestRow)), horizon);
    settle();
    sendWatermark(watermark);
    sendIdleness(true);
  }

  private void moveTo(long time, long horizon) throws Exception {
    watermark = time;
    shards.moveTo(time, horizon, this::due);
  }

  private void sendWatermark(long time) {
    long own = inputs.get(0).onOwnClock(time);
    if (own > sentWatermark) {
      // Flink drops the watermarks of an idle output.
      sendIdleness(false);
      sentWatermark = own;
      output.emitWatermark(new Watermark(own));
    }
  }

  private void sendStrictWatermark(long time) {
    long own = inputs.get(0).onOwnClock(time);
    if (own != sentStrictWatermark) {
      sentStrictWatermark = own;
      output.emitWatermark(StrictWatermark.event(own));
    }
  }

  /** Must come before a shard is used, unless it was handed over with an event. */
  protected final void enter(Shard shard) {
    shards.enter(shard);
  }

  /** May store the largest shards and free their memory. */
  protected final void keepWithinBudget(Shard current) throws Exception {
    shards.keepWithinBudget(current);
  }

  /** In milliseconds behind the wall clock; 0 before time starts and after it ends. */
  private long watermarkLag() {
    long time = watermark;
    return time == Long.MIN_VALUE || time == Long.MAX_VALUE
        ? 0
        : getProcessingTimeService().getCurrentProcessingTime() - time;
  }
}

package dev.tenon.operators.view.resolve;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.ProcessingTimer;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.live.keyed.ViewChanges;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.operators.rows.StateSerializer;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/**
 * The last stage, partitioned by the view's key: {@link KeyMoveResolver}, then with conflation a
 * {@link Conflator}. Its only state is the changes that the conflator holds at a checkpoint, which
 * go out first after a restore.
 */
public final class ResolveOperator extends SignalOperator<Change>
    implements OneInputStreamOperator<ResultBlock, Change> {
  private static final long serialVersionUID = 1L;

  private final TableSchema view;
  private final long conflationMillis;
  private transient HeapBudget.Share heap;
  private transient ListState<Waiting> stored;
  private transient List<Change> restored;
  private transient ViewChanges changes;
  private transient KeyMoveResolver moves;
  private transient Conflator conflator;
  private transient Tally rowsOut;
  private transient ProcessingTimer alarm;
  private transient boolean owesLoaded;
  private transient int history;
  private transient long now;

  /**
   * One subtask's held changes. They are one element, since the job manager tracks each element.
   */
  record Waiting(List<Change> changes) {
    /** Writes a count, then the changes. */
    public static final class Serializer extends StateSerializer<Waiting> {
      private static final long serialVersionUID = 1L;
      private static final ListSerializer<Change> CHANGES =
          new ListSerializer<>(new Change.Serializer());

      public Serializer() {
        super("view-waiting-row", 1);
      }

      @Override
      public void serialize(Waiting waiting, DataOutputView target) throws IOException {
        CHANGES.serialize(waiting.changes, target);
      }

      @Override
      public Waiting deserialize(DataInputView source) throws IOException {
        return new Waiting(CHANGES.deserialize(source));
      }
    }
  }

  public ResolveOperator(TableSchema view, Duration conflation) {
    this.view = view;
    this.conflationMillis = conflation.toMillis();
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    stored =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("waiting", new Waiting.Serializer()));
    changes = new ViewChanges(view);
    restored = new ArrayList<>();
    TaskInfo task = getRuntimeContext().getTaskInfo();
    for (Waiting waiting : stored.get()) {
      for (Change change : waiting.changes) {
        int target =
            ResultPartitioner.target(
                changes.key(change.row()).hashCode(), task.getNumberOfParallelSubtasks());
        if (target == task.getIndexOfThisSubtask()) {
          restored.add(change);
        }
      }
    }
  }

  @Override
  public void open() {
    rowsOut = Tally.open(getRuntimeContext(), view.label(), Tally.What.ROWS_OUT);
    heap = HeapBudget.forCaches(HeapBudget.CACHE_BYTES, 2);
    conflator = new Conflator(conflationMillis, () -> 2 * heap.bytes(), this::send);
    moves = new KeyMoveResolver(changes, this::resolved);
    alarm = new ProcessingTimer(getProcessingTimeService(), this::sendDue);
  }

  @Override
  public void processElement(StreamRecord<ResultBlock> element) throws IOException {
    sendRestored();
    ResultBlock block = element.getValue();
    if (block.history() != 0) {
      // A join key's history comes ahead of its changes, so it needs no putting in order.
      history = block.history();
      block.read(new KeyMoveResolver(changes, this::sendAgain));
    } else if (conflationMillis == 0) {
      block.read(moves);
    } else {
      now = getProcessingTimeService().getCurrentProcessingTime();
      conflator.sendDue(now);
      block.read(moves);
      setTimer();
    }
    sendLoadedIfDue();
  }

  private void resolved(Change change) {
    if (conflationMillis == 0) {
      send(change);
    } else {
      conflator.offer(changes.key(change.row()), change, now);
    }
  }

  private void sendDue() {
    conflator.sendDue(getProcessingTimeService().getCurrentProcessingTime());
    setTimer();
  }

  private void setTimer() {
    conflator.nextDue().ifPresent(alarm::setAt);
  }

  private void sendAgain(Change change) {
    send(new Change(change.kind(), change.row(), change.partition(), change.offset(), history));
  }

  private void send(Change change) {
    rowsOut.add(1);
    output.collect(new StreamRecord<>(change));
  }

  private void sendRestored() {
    if (!restored.isEmpty()) {
      restored.forEach(this::send);
      restored = List.of();
    }
  }

  @Override
  protected void onLoaded(int input) {
    sendRestored();
    owesLoaded = true;
    sendLoadedIfDue();
  }

  /** A row that is held for a move may be one of the first. */
  private void sendLoadedIfDue() {
    if (owesLoaded && moves.isSettled()) {
      owesLoaded = false;
      output.collect(new StreamRecord<>(Change.LOADED));
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    if (!moves.isSettled()) {
      throw new IllegalStateException(
          "cannot checkpoint the view "
              + view.label()
              + ": it needs aligned, exactly-once barriers");
    }
    sendRestored();
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    List<Change> waiting = conflator.waiting();
    stored.update(waiting.isEmpty() ? List.of() : List.of(new Waiting(waiting)));
  }

  @Override
  public void finish() {
    conflator.sendAll();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(heap);
    super.close();
  }
}

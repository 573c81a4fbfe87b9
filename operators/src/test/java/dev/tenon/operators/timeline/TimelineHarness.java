package dev.tenon.operators.timeline;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.StrictWatermark;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.streaming.util.AbstractStreamOperatorTestHarness;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.KeyedTwoInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;

/**
 * Runs packers and the subtasks of an event-time operator in Flink's harnesses, and logs what comes
 * out.
 */
public final class TimelineHarness implements AutoCloseable {
  public enum Backend {
    HEAP,
    ROCKSDB
  }

  private static final int KEY_GROUPS = 240;

  private final Supplier<TimelineOperator> operators;
  private final List<TimedInput> inputs;
  private final TableSchema result;
  private final Backend backend;
  private final MemorySize memory;
  private final List<OneInputStreamOperatorTestHarness<Change, EventBlock>> packers =
      new ArrayList<>();
  private final List<AbstractStreamOperatorTestHarness<Change>> subtasks = new ArrayList<>();
  private final List<String> log = new ArrayList<>();
  private final List<Reject> rejects = new ArrayList<>();
  private long now;
  private LiveStep step = LiveStep.named("step");

  public TimelineHarness(
      Supplier<TimelineOperator> operators, List<TimedInput> inputs, TableSchema result)
      throws Exception {
    this(operators, inputs, result, Backend.HEAP, MemorySize.MAX_VALUE);
  }

  public TimelineHarness(
      Supplier<TimelineOperator> operators,
      List<TimedInput> inputs,
      TableSchema result,
      Backend backend,
      MemorySize memory)
      throws Exception {
    this.operators = operators;
    this.result = result;
    this.backend = backend;
    this.memory = memory;
    this.inputs = inputs;
    startPackers();
    start(1, null);
  }

  private void startPackers() throws Exception {
    for (TimedInput input : inputs) {
      var packer = new OneInputStreamOperatorTestHarness<>(new EventPacker(step, input));
      packer.setup(new EventBlock.Serializer());
      packer.open();
      packers.add(packer);
    }
  }

  public static TimelineHarness ofJoin(
      Supplier<TimeJoinOperator> operators, TableSchema result, Backend backend, MemorySize memory)
      throws Exception {
    TimeJoinOperator sample = operators.get();
    return new TimelineHarness(
        operators::get, List.of(sample.left, sample.right), result, backend, memory);
  }

  private void start(int parallelism, OperatorSubtaskState state) throws Exception {
    int before = subtasks.size();
    subtasks.clear();
    for (int index = 0; index < parallelism; index++) {
      AbstractStreamOperatorTestHarness<Change> subtask = subtask(parallelism, index);
      subtask.getEnvironment().getJobConfiguration().set(TimelineOperator.MEMORY, memory);
      subtask.setStateBackend(
          backend == Backend.HEAP ? new HashMapStateBackend() : new EmbeddedRocksDBStateBackend());
      subtask.setCheckpointStorage(
          new org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage(1 << 28));
      subtask.setup(new Change.Serializer());
      if (state != null) {
        subtask.initializeState(
            AbstractStreamOperatorTestHarness.repartitionOperatorState(
                state, KEY_GROUPS, before, parallelism, index));
      }
      subtask.open();
      subtask.setProcessingTime(now);
      subtasks.add(subtask);
    }
  }

  @SuppressWarnings("unchecked")
  private AbstractStreamOperatorTestHarness<Change> subtask(int parallelism, int index)
      throws Exception {
    TimelineOperator operator = operators.get();
    operator.runAs(step);
    return packers.size() == 1
        ? new KeyedOneInputStreamOperatorTestHarness<>(
            (OneInputStreamOperator<EventBlock, Change>) operator,
            EventBlock::key,
            Types.INT,
            KEY_GROUPS,
            parallelism,
            index)
        : new KeyedTwoInputStreamOperatorTestHarness<>(
            (TwoInputStreamOperator<EventBlock, EventBlock, Change>) operator,
            EventBlock::key,
            EventBlock::key,
            Types.INT,
            KEY_GROUPS,
            parallelism,
            index);
  }

  public void send(int input, Change change) throws Exception {
    packers.get(input).processElement(new StreamRecord<>(change));
    forward(input);
  }

  public void watermark(int input, long millis) throws Exception {
    packers.get(input).processWatermark(new Watermark(millis));
    forward(input);
  }

  /** Moves every input to a watermark. */
  public void watermark(long millis) throws Exception {
    for (int input = 0; input < packers.size(); input++) {
      watermark(input, millis);
    }
  }

  /** Says how far an input's time has really come. An ordinary watermark must follow. */
  public void strictWatermark(int input, long millis) throws Exception {
    ((EventPacker) packers.get(input).getOperator())
        .processWatermark(StrictWatermark.event(millis));
    forward(input);
  }

  /** Makes every input idle, and lets the wall clock run. */
  public void idleFor(Duration duration) throws Exception {
    for (int input = 0; input < packers.size(); input++) {
      status(input, WatermarkStatus.IDLE);
    }
    pass(duration);
  }

  /** Moves time far on, in steps, and returns how much is then in state. */
  public long stateLongAfter(long millis) throws Exception {
    for (int step = 1; step <= 4; step++) {
      watermark(millis + step * 10_000_000L);
    }
    return checkpoint().getStateSize();
  }

  /** The wall-clock timers of the subtasks. They set no others. */
  public int timers() {
    return subtasks.stream()
        .mapToInt(subtask -> subtask.getProcessingTimeService().getNumActiveTimers())
        .sum();
  }

  public void status(int input, WatermarkStatus status) throws Exception {
    packers.get(input).processWatermarkStatus(status);
    forward(input);
  }

  /** Lets the wall clock run. */
  public void pass(Duration duration) throws Exception {
    now += duration.toMillis();
    for (var subtask : subtasks) {
      subtask.setProcessingTime(now);
    }
    for (int input = 0; input < packers.size(); input++) {
      packers.get(input).setProcessingTime(now);
      forward(input);
    }
  }

  public OperatorSubtaskState checkpoint() throws Exception {
    for (int input = 0; input < packers.size(); input++) {
      packers.get(input).prepareSnapshotPreBarrier(1);
      forward(input);
    }
    for (var subtask : subtasks) {
      subtask.prepareSnapshotPreBarrier(1);
    }
    forward(0);
    List<OperatorSubtaskState> states = new ArrayList<>();
    for (var subtask : subtasks) {
      states.add(subtask.snapshot(1, now));
    }
    return AbstractStreamOperatorTestHarness.repackageState(
        states.toArray(OperatorSubtaskState[]::new));
  }

  /** Restarts as after an edit, and sends each input's history and the end of its load. */
  public void replay(List<List<byte[]>> histories) throws Exception {
    checkpoint();
    int generation = step.born() + 1;
    step = new LiveStep("step", generation, generation, 0, generation);
    org.apache.flink.util.IOUtils.closeAll(packers);
    packers.clear();
    startPackers();
    restart(1);
    for (int input = 0; input < histories.size(); input++) {
      long offset = 0;
      for (byte[] row : histories.get(input)) {
        send(input, new Change(Change.Kind.PUT, row, 0, offset++, generation));
      }
      send(input, Change.LOADED);
    }
  }

  public void restart(int parallelism) throws Exception {
    OperatorSubtaskState state = checkpoint();
    for (var subtask : subtasks) {
      subtask.close();
    }
    start(parallelism, state);
  }

  /** Since the last call: rows as their values, and watermarks and idleness in angle brackets. */
  public List<String> takeOutput() {
    List<String> taken = List.copyOf(log);
    log.clear();
    return taken;
  }

  public List<String> takeRows() {
    return takeOutput().stream().filter(line -> !line.startsWith("<")).toList();
  }

  public List<Reject> rejects() {
    return rejects;
  }

  private void forward(int input) throws Exception {
    var packer = packers.get(input);
    for (Object element = packer.getOutput().poll();
        element != null;
        element = packer.getOutput().poll()) {
      if (element instanceof StreamRecord<?> record) {
        int key = ((EventBlock) record.getValue()).key();
        deliver(
            subtasks.get(
                KeyGroupRangeAssignment.assignKeyToParallelOperator(
                    key, KEY_GROUPS, subtasks.size())),
            input,
            element);
      } else {
        for (var subtask : subtasks) {
          deliver(subtask, input, element);
        }
      }
    }
    collectRejects(packer);
    for (var subtask : subtasks) {
      for (Object element = subtask.getOutput().poll();
          element != null;
          element = subtask.getOutput().poll()) {
        if (!(element instanceof StreamRecord<?> record
            && Change.LOADED.equals(record.getValue()))) {
          log.add(print(element));
        }
      }
      collectRejects(subtask);
    }
  }

  private static void deliver(
      AbstractStreamOperatorTestHarness<Change> subtask, int input, Object element)
      throws Exception {
    TimelineOperator operator = (TimelineOperator) subtask.getOperator();
    if (element instanceof Watermark mark) {
      operator.onWatermark(input, mark);
    } else if (element instanceof WatermarkEvent event) {
      operator.onStrictWatermark(input, event);
    } else if (element instanceof WatermarkStatus status) {
      operator.onIdleness(input, status.isIdle());
    } else if (element instanceof RecordAttributes signal && input == 0) {
      operator.processRecordAttributes1(signal);
    } else if (element instanceof RecordAttributes signal) {
      operator.processRecordAttributes2(signal);
    } else {
      operator.onBlock(input, (EventBlock) ((StreamRecord<?>) element).getValue());
    }
  }

  private void collectRejects(AbstractStreamOperatorTestHarness<?> harness) {
    var side = harness.getSideOutput(Reject.TAG);
    while (side != null && !side.isEmpty()) {
      rejects.add(side.remove().getValue());
    }
  }

  private String print(Object element) {
    if (element instanceof Watermark mark) {
      return "<" + (mark.getTimestamp() == Long.MAX_VALUE ? "end" : mark.getTimestamp()) + ">";
    }
    if (element instanceof WatermarkStatus status) {
      return status.isIdle() ? "<idle>" : "<active>";
    }
    if (element instanceof WatermarkEvent event) {
      return "<strict " + StrictWatermark.of(event).orElseThrow() + ">";
    }
    Change change = (Change) ((StreamRecord<?>) element).getValue();
    return (change.history() == 0 ? "" : "history ")
        + (change.kind() == Change.Kind.DELETE ? "delete " : "")
        + TimeTables.print(result, Rows.wrap(change.row(), result.width()));
  }

  @Override
  public void close() throws IOException {
    List<AutoCloseable> harnesses = new ArrayList<>(subtasks);
    harnesses.addAll(packers);
    try {
      org.apache.flink.util.IOUtils.closeAll(harnesses);
    } catch (Exception e) {
      throw new IOException(e);
    }
  }
}

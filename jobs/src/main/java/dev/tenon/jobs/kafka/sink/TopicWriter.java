package dev.tenon.jobs.kafka.sink;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.operators.flink.CheckpointDemand;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.metrics.groups.InternalSinkWriterMetricGroup;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.function.FunctionWithException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes records to a topic. Its state is how far it has written and the transactions that wait for
 * a checkpoint. On restore it commits those, aborts all others, and fails if one is lost.
 */
class TopicWriter extends SignalOperator<Void> implements OneInputStreamOperator<Message, Void> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(TopicWriter.class);

  final TopicOutput target;
  private final @Nullable String table;
  private transient ListState<WriterState> state;
  private transient Acknowledgements receipts;
  private transient Map<Integer, Long> confirmedOffsets;
  private transient NavigableMap<Long, Map<Integer, Long>> writtenByCheckpoint;
  private transient @Nullable Sender sender;
  private transient int subtask;
  private transient boolean hasState;
  private transient boolean sentSinceBarrier;
  private transient @Nullable Tally written;
  private transient SinkWriterMetricGroup sinkMetrics;

  /** Takes the table under which its records are counted, if they are. */
  TopicWriter(TopicOutput target, @Nullable String table) {
    this.target = target;
    this.table = table;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    state = context.getOperatorStateStore().getUnionListState(WriterState.descriptor());
    hasState = state.get().iterator().hasNext();
    TopicOutput.Opening opening = target.opening();
    WriterState restored =
        hasState
            ? WriterState.merge(state.get())
            : new WriterState(opening.ends(), opening.ends(), opening.promised());
    subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    written = table == null ? null : Tally.open(getRuntimeContext(), table, Tally.What.WRITTEN);
    sinkMetrics = InternalSinkWriterMetricGroup.wrap(getMetricGroup());
    confirmedOffsets = restored.confirmedOffsets();
    receipts = new Acknowledgements(target.partitions(), restored.written());
    writtenByCheckpoint = new TreeMap<>();
    sender =
        target.delivery() == LiveSettings.Delivery.EXACTLY_ONCE
            ? new TransactionalSender(target, subtask, receipts, restored.pending())
            : new DirectSender(target.clients(), receipts);
    List<Transaction> lost = ask(topic -> takeOver(topic, restored.pending()));
    // The launch has allowed for what an earlier writer lost.
    if (hasState && !lost.isEmpty()) {
      report(lost);
    }
  }

  private List<Transaction> takeOver(OutputTopic topic, List<Transaction> promised) {
    int parallelism = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
    List<Transaction> lost = topic.settle(promised, owner -> owner % parallelism == subtask);
    if (!hasState && subtask == 0 && target.opening().course() == TopicOutput.Course.TRUNCATE) {
      topic.truncate(target.opening().ends(), target.kind());
    }
    return lost;
  }

  private void report(List<Transaction> lost) {
    String gap = Transaction.gap(target.topic(), lost);
    if (target.kind() != TopicOutput.Kind.REJECTS) {
      throw new SuppressRestartsException(
          new UserException(gap).hint("run the pipeline again, which repairs a view's topic"));
    }
    LOG.warn(gap);
  }

  /** Asks something of the topic over a connection that lasts no longer. */
  final <T, E extends Exception> T ask(FunctionWithException<OutputTopic, T, E> question) throws E {
    try (TopicAdmin topics = target.clients().topics()) {
      return question.apply(
          new OutputTopic(target.clients(), topics, target.pipeline(), target.topic()));
    } catch (UserException e) {
      throw failure(e);
    }
  }

  /** Whether a checkpoint has had this writer in it. */
  final boolean hasState() {
    return hasState;
  }

  /** The offsets before which the topic agrees with this operator's state. */
  final Map<Integer, Long> confirmedOffsets() {
    return confirmedOffsets;
  }

  @Override
  public void processElement(StreamRecord<Message> element) throws IOException {
    send(element.getValue());
  }

  final void send(Message message) {
    if (!sentSinceBarrier) {
      sentSinceBarrier = true;
      CheckpointDemand.stateChanged(getRuntimeContext().getJobInfo().getJobId());
    }
    try {

      requireNonNull(sender).send(target.record(message, subtask));
    } catch (KafkaException e) {
      throw failure(e);
    }
    sinkMetrics.getNumRecordsSendCounter().inc();
    sinkMetrics.getNumBytesSendCounter().inc(message.size());
    if (written != null) {
      written.add(1);
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    super.snapshotState(context);
    sentSinceBarrier = false;
    try {
      List<Transaction> pending = requireNonNull(sender).prepare(context.getCheckpointId());
      Map<Integer, Long> ends = receipts.written();
      state.update(List.of(new WriterState(ends, confirmedOffsets, pending)));
      writtenByCheckpoint.put(context.getCheckpointId(), ends);
    } catch (KafkaException e) {
      throw failure(e);
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    confirmedOffsets = writtenByCheckpoint.getOrDefault(checkpoint, confirmedOffsets);
    writtenByCheckpoint.headMap(checkpoint, true).clear();
    try {
      requireNonNull(sender).completed(checkpoint);
    } catch (KafkaException e) {
      throw failure(e);
    }
  }

  private RuntimeException failure(RuntimeException cause) {
    sinkMetrics.getNumRecordsSendErrorsCounter().inc();
    return cause instanceof InterruptException
        ? cause
        : target.clients().taskFailure("write to topic " + target.topic(), cause);
  }

  @Override
  public void close() throws Exception {
    super.close();
    if (sender != null) {
      sender.close();
    }
  }
}

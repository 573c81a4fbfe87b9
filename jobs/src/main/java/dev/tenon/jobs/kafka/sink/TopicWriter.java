package dev.tenon.jobs.kafka.sink;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.Topics;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes records to a topic. Its state is how far it has written and the transactions that wait for
 * a checkpoint. On restore it commits those, aborts all others, and fails if one is lost.
 */
class TopicWriter extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<Message, Void> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(TopicWriter.class);

  private final TopicOutput target;
  private transient ListState<WriterState> state;
  private transient Receipts receipts;
  private transient Map<Integer, Long> sound;
  private transient NavigableMap<Long, Map<Integer, Long>> writtenByCheckpoint;
  private transient @Nullable Sender sender;
  private transient int subtask;

  TopicWriter(TopicOutput target) {
    this.target = target;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    state = context.getOperatorStateStore().getUnionListState(WriterState.descriptor());
    WriterState restored = WriterState.merge(state.get());
    subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    sound = restored.sound().isEmpty() ? target.sound() : restored.sound();
    receipts =
        new Receipts(
            target.partitions(), restored.written().isEmpty() ? sound : restored.written());
    writtenByCheckpoint = new TreeMap<>();
    boolean transactional = target.delivery() == LiveSettings.Delivery.EXACTLY_ONCE;
    sender =
        transactional
            ? new TransactionalSender(target, subtask, receipts, restored.pending())
            : new DirectSender(target.clients(), receipts);
    if (transactional || !restored.pending().isEmpty()) {
      settle(restored.pending());
    }
  }

  private void settle(List<Transaction> promised) {
    int parallelism = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
    List<Transaction> lost =
        ask(topic -> topic.settle(promised, owner -> owner % parallelism == subtask));
    if (lost.isEmpty()) {
      return;
    }
    String gap = Transaction.gap(target.topic(), lost);
    if (target.kind() != TopicOutput.Kind.REJECTS) {
      throw new SuppressRestartsException(
          new UserException(gap).hint("run the pipeline again, which repairs a view's topic"));
    }
    LOG.warn(gap);
  }

  /** Asks something of the topic over a connection that lasts no longer. */
  final <T> T ask(java.util.function.Function<OutputTopic, T> question) {
    try (Topics topics = target.clients().topics()) {
      return question.apply(
          new OutputTopic(target.clients(), topics, target.pipeline(), target.topic()));
    } catch (UserException e) {
      throw failure(e);
    }
  }

  /** The offsets before which the topic agrees with this operator's state. */
  final Map<Integer, Long> sound() {
    return sound;
  }

  @Override
  public void processElement(StreamRecord<Message> element) throws IOException {
    send(element.getValue());
  }

  final void send(Message message) {
    try {

      requireNonNull(sender).send(target.record(message, subtask));
    } catch (KafkaException e) {
      throw failure(e);
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    super.snapshotState(context);
    try {
      List<Transaction> pending = requireNonNull(sender).prepare(context.getCheckpointId());
      Map<Integer, Long> written = receipts.written();
      state.update(List.of(new WriterState(written, sound, pending)));
      writtenByCheckpoint.put(context.getCheckpointId(), written);
    } catch (KafkaException e) {
      throw failure(e);
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    sound = writtenByCheckpoint.getOrDefault(checkpoint, sound);
    writtenByCheckpoint.headMap(checkpoint, true).clear();
    try {
      requireNonNull(sender).completed(checkpoint);
    } catch (KafkaException e) {
      throw failure(e);
    }
  }

  private RuntimeException failure(RuntimeException cause) {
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

package dev.tenon.operators.flink;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.runtime.operators.coordination.OperatorEventDispatcher;
import org.apache.flink.runtime.operators.coordination.OperatorEventGateway;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Lets any operator ask for a checkpoint, in a job that takes few unless it is asked. An operator
 * that passes its input on is the way to the {@link CheckpointPacer}: each process tells it at most
 * once between two barriers. In a job without that operator, asking does nothing.
 */
public final class CheckpointDemand<T> extends AbstractStreamOperatorFactory<T>
    implements OneInputStreamOperatorFactory<T, T>, CoordinatedOperatorFactory<T> {
  private static final long serialVersionUID = 1L;
  private static final List<Relay<?>> RELAYS = new CopyOnWriteArrayList<>();

  private enum Wanted implements OperatorEvent {
    EVENT
  }

  private final long intervalMillis;
  private final boolean forEveryChange;

  /**
   * An operator for a stream that runs in every slot, downstream of all that asks.
   *
   * @param interval the job's checkpoint interval
   * @param forEveryChange whether {@link #stateChanged} counts, or only {@link #awaited}
   */
  public CheckpointDemand(Duration interval, boolean forEveryChange) {
    this.intervalMillis = interval.toMillis();
    this.forEveryChange = forEveryChange;
    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  /** Says that something waits for the next checkpoint, as the rows of a query do. */
  public static void awaited(JobID job) {
    ask(job, true);
  }

  /** Says that a crash would now repeat some work. */
  public static void stateChanged(JobID job) {
    ask(job, false);
  }

  private static void ask(JobID job, boolean awaited) {
    for (Relay<?> relay : RELAYS) {
      if (relay.job.equals(job)) {
        if (!relay.told && (awaited || relay.forEveryChange)) {
          relay.told = true;
          relay.pacer.sendEventToCoordinator(Wanted.EVENT);
        }
        return;
      }
    }
  }

  @Override
  public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID operator) {
    return new CheckpointPacer.Provider(operator, intervalMillis);
  }

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The signature is Flink's.
  public <O extends StreamOperator<T>> O createStreamOperator(StreamOperatorParameters<T> given) {
    return (O) new Relay<>(given, forEveryChange);
  }

  @Override
  @SuppressWarnings("rawtypes") // Likewise.
  public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
    return Relay.class;
  }

  private static final class Relay<T> extends AbstractStreamOperator<T>
      implements OneInputStreamOperator<T, T> {
    private static final long serialVersionUID = 1L;

    private final JobID job;
    private final transient OperatorEventGateway pacer;
    private final boolean forEveryChange;
    private volatile boolean told;

    Relay(StreamOperatorParameters<T> given, boolean forEveryChange) {
      super(given);
      OperatorID id = given.getStreamConfig().getOperatorID();
      OperatorEventDispatcher events = given.getOperatorEventDispatcher();
      // Only an operator with a handler acknowledges checkpoints to its coordinator.
      events.registerEventHandler(id, never -> {});
      this.job = given.getContainingTask().getEnvironment().getJobID();
      this.pacer = events.getOperatorEventGateway(id);
      this.forEveryChange = forEveryChange;
    }

    @Override
    public void open() {
      RELAYS.add(this);
    }

    @Override
    public void processElement(StreamRecord<T> record) {
      output.collect(record);
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) {
      told = false;
    }

    @Override
    public void close() throws Exception {
      RELAYS.remove(this);
      super.close();
    }
  }
}

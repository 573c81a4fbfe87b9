package dev.tenon.operators.flink;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.jspecify.annotations.Nullable;

/**
 * Runs on the JobManager, and switches the job between its two checkpoint intervals: the usual one
 * while there is {@link CheckpointDemand}, and otherwise the one that Flink has for a backlog.
 *
 * <p>The job rests once two checkpoints that began after the last demand are complete. One is not
 * enough, since a process that has asked stays silent until the barrier has passed all of it. A
 * task that starts counts as a demand, so none is lost in a failure.
 */
final class CheckpointPacer implements OperatorCoordinator {
  private static final int CHECKPOINTS_AFTER_DEMAND = 2;

  /** The first checkpoint after a rest comes this much sooner, yet behind a burst of rows. */
  private static final int WAKING_SPEED_UP = 10;

  record Provider(OperatorID getOperatorId, long intervalMillis)
      implements OperatorCoordinator.Provider {
    @Override
    public OperatorCoordinator create(Context context) {
      return new CheckpointPacer(context, intervalMillis);
    }
  }

  private final Context context;
  private final long intervalMillis;
  private long lastBegun = NO_CHECKPOINT;
  private long begunBeforeDemand = NO_CHECKPOINT;
  private int owed = CHECKPOINTS_AFTER_DEMAND;

  private CheckpointPacer(Context context, long intervalMillis) {
    this.context = context;
    this.intervalMillis = intervalMillis;
  }

  @Override
  public void handleEventFromOperator(int subtask, int attempt, OperatorEvent wanted) {
    if (demand()) {
      // The schedule starts again with a whole interval. As a periodic one, this checkpoint keeps
      // the minimum pause, and is dropped if the job is stopping.
      CheckpointCoordinator checkpoints = checkpoints();
      Future<?> unused =
          new CompletableFuture<Boolean>()
              .completeOnTimeout(true, intervalMillis / WAKING_SPEED_UP, TimeUnit.MILLISECONDS)
              .thenCompose(periodic -> checkpoints.triggerCheckpoint(periodic));
    }
  }

  @Override
  public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {
    demand();
  }

  /** True if it ends a rest. */
  private boolean demand() {
    boolean resting = owed == 0;
    owed = CHECKPOINTS_AFTER_DEMAND;
    begunBeforeDemand = lastBegun;
    if (resting) {
      checkpoints().setIsProcessingBacklog(context.getOperatorId(), false);
    }
    return resting;
  }

  @Override
  public void checkpointCoordinator(long checkpoint, CompletableFuture<byte[]> state) {
    lastBegun = checkpoint;
    state.complete(new byte[0]);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    if (owed > 0 && checkpoint > begunBeforeDemand && --owed == 0) {
      checkpoints().setIsProcessingBacklog(context.getOperatorId(), true);
    }
  }

  private CheckpointCoordinator checkpoints() {
    return requireNonNull(context.getCheckpointCoordinator());
  }

  @Override
  public void start() {}

  @Override
  public void close() {}

  @Override
  public void resetToCheckpoint(long checkpoint, byte @Nullable [] state) {}

  @Override
  public void subtaskReset(int subtask, long checkpoint) {}

  @Override
  public void executionAttemptFailed(int subtask, int attempt, @Nullable Throwable reason) {}
}

package dev.tenon.jobs.recovery;

import dev.tenon.operators.flink.CheckpointDemand;
import dev.tenon.operators.live.Reject;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts a job's {@link Lineage} in its checkpoints, carries out its {@link StartupActions} and keeps
 * its {@link Lease}, all in the first subtask. It rides on the rejects, which every job has.
 */
public final class KeepLineage extends RichMapFunction<Reject, Reject>
    implements CheckpointedFunction {
  static final String UID = "/lineage";
  private static final long serialVersionUID = 1L;

  private final String json;
  private final long plannedFrom;
  private final StartupActions startup;
  private final boolean locked;
  private final String token = UUID.randomUUID().toString();

  private transient ListState<String> state;
  private transient ListState<Long> time;
  private transient @Nullable LeaseKeeper lease;

  /** For {@code locked}, see {@link Lease}. */
  public KeepLineage(
      Lineage lineage, @Nullable StoredState stored, StartupActions startup, boolean locked)
      throws IOException {
    this.json = lineage.toJson();
    this.plannedFrom = stored == null ? -1 : stored.checkpoint();
    this.startup = startup;
    this.locked = locked;
  }

  static ListStateDescriptor<String> descriptor() {
    return new ListStateDescriptor<>("lineage", Types.STRING);
  }

  /** When the checkpoint was taken, in milliseconds since 1970. */
  static ListStateDescriptor<Long> timeDescriptor() {
    return new ListStateDescriptor<>("time", Types.LONG);
  }

  public DataStream<Reject> after(DataStream<Reject> rejects) {
    return rejects.map(this, Reject.TYPE).name("lineage").uid(UID);
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    state = context.getOperatorStateStore().getListState(descriptor());
    time = context.getOperatorStateStore().getListState(timeDescriptor());
    boolean isFirstRun = context.getRestoredCheckpointId().orElse(-1) == plannedFrom;
    // A cluster with high availability may restore a checkpoint that the plan never saw.
    boolean isOwn = context.isRestored();
    for (String stored : state.get()) {
      isOwn &= stored.equals(json);
    }
    if (!isFirstRun && !isOwn) {
      throw new SuppressRestartsException(
          new UserException("the cluster did not restore the state that the job was planned for")
              .hint("name the checkpoint to go on from with --from-savepoint"));
    }
    if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0) {
      lease =
          new LeaseKeeper(
              StateDirectory.leaseIn(startup.run().getParent()),
              new Lease(StateDirectory.number(startup.run()), token, locked, 0),
              () -> CheckpointDemand.awaited(getRuntimeContext().getJobInfo().getJobId()));

      if (isFirstRun) {
        startup.carryOut();
      }
    }
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    if (lease != null) {
      lease.check();
    }
    state.update(lease == null ? List.of() : List.of(json));
    time.update(lease == null ? List.of() : List.of(context.getCheckpointTimestamp()));
  }

  @Override
  public Reject map(Reject reject) {
    return reject;
  }

  @Override
  public void close() throws IOException {
    if (lease != null) {
      lease.close();
    }
  }
}

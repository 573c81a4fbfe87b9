package dev.tenon.jobs.live;

import dev.tenon.operators.live.Reject;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Puts a job's {@link Lineage} in its checkpoints. It rides on the rejects, which every job has.
 */
final class KeepLineage extends RichMapFunction<Reject, Reject> implements CheckpointedFunction {
  static final String UID = "/lineage";
  private static final long serialVersionUID = 1L;

  private final String json;
  private final int generation;
  private transient ListState<String> state;

  KeepLineage(Lineage lineage) throws IOException {
    this.json = lineage.toJson();
    this.generation = lineage.generation();
  }

  static ListStateDescriptor<String> descriptor() {
    return new ListStateDescriptor<>("lineage", Types.STRING);
  }

  DataStream<Reject> after(DataStream<Reject> rejects) {
    return rejects.map(this, Reject.TYPE).name("lineage").uid(UID);
  }

  /** A cluster with high availability may restore a checkpoint that the client never saw. */
  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    state = context.getOperatorStateStore().getListState(descriptor());
    for (String stored : state.get()) {
      if (!stored.equals(json) && Lineage.parse(stored).generation() != generation - 1) {
        throw new SuppressRestartsException(
            new UserException(
                    "the cluster restored a checkpoint other than the one that the job was planned for")
                .hint("name that checkpoint with --from-savepoint"));
      }
    }
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    state.update(
        getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0 ? List.of(json) : List.of());
  }

  @Override
  public Reject map(Reject reject) {
    return reject;
  }
}

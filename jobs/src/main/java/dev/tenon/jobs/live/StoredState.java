package dev.tenon.jobs.live;

import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.sink.WriterState;
import dev.tenon.schemas.UserException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.CompletedCheckpointStorageLocation;
import org.apache.flink.runtime.state.DefaultOperatorStateBackend;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.FunctionWithException;

/**
 * What a checkpoint or savepoint says, as far as a restart must know it before the job runs.
 *
 * @param path its directory
 * @param writers by topic
 */
record StoredState(
    String path, long checkpoint, Lineage lineage, Map<String, WriterState> writers) {
  private static final ClassLoader CLASSES = StoredState.class.getClassLoader();

  static StoredState read(String path) {
    try {
      CompletedCheckpointStorageLocation location =
          AbstractFsCheckpointStorageAccess.resolveCheckpointPointer(path);
      CheckpointMetadata metadata;
      try (DataInputStream in =
          new DataInputStream(
              new BufferedInputStream(location.getMetadataHandle().openInputStream()))) {
        metadata = Checkpoints.loadCheckpointMetadata(in, CLASSES, location.getExternalPointer());
      }
      List<String> lineages =
          values(metadata, KeepLineage.UID, store -> store.getListState(KeepLineage.descriptor()));
      if (lineages.isEmpty()) {
        throw new IOException("it is not the state of a pipeline");
      }
      Lineage lineage = Lineage.parse(lineages.get(0));
      Map<String, WriterState> writers = new HashMap<>();
      for (Map.Entry<String, Lineage.Target> target : lineage.targets().entrySet()) {
        String uid = TopicOutput.uid(target.getKey(), target.getValue().born());
        writers.put(
            target.getKey(),
            WriterState.merge(
                values(metadata, uid, store -> store.getUnionListState(WriterState.descriptor()))));
      }
      return new StoredState(path, metadata.getCheckpointId(), lineage, writers);
    } catch (Exception e) {
      Throwable root = ExceptionUtils.findThrowable(e, cause -> cause.getCause() == null).orElse(e);
      throw new UserException(
          "cannot read the state in %s: %s"
              .formatted(path, Objects.toString(root.getMessage(), root.toString())),
          e);
    }
  }

  /** Whether it stands alone, and the job that made it did not crash. */
  boolean isSavepoint() {
    return new org.apache.flink.core.fs.Path(path).getName().startsWith("savepoint-");
  }

  private static <T> List<T> values(
      CheckpointMetadata metadata,
      String uid,
      FunctionWithException<OperatorStateStore, ListState<T>, Exception> state)
      throws Exception {
    List<OperatorStateHandle> handles = new ArrayList<>();
    for (OperatorState operator : metadata.getOperatorStates()) {
      if (operator.getOperatorUid().equals(Optional.of(uid))) {
        operator.getStates().forEach(subtask -> handles.addAll(subtask.getManagedOperatorState()));
      }
    }
    try (CloseableRegistry streams = new CloseableRegistry();
        DefaultOperatorStateBackend store =
            new DefaultOperatorStateBackendBuilder(
                    CLASSES, new ExecutionConfig(), false, handles, streams)
                .build()) {
      List<T> values = new ArrayList<>();
      state.apply(store).get().forEach(values::add);
      return values;
    }
  }
}

package dev.tenon.operators.flink;

import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.CompletedCheckpointStorageLocation;
import org.apache.flink.runtime.state.DefaultOperatorStateBackend;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;

/**
 * Reads operator state from a checkpoint or savepoint without a job, as Flink's public API cannot.
 */
public final class CheckpointReader {
  private static final ClassLoader CLASSES = CheckpointReader.class.getClassLoader();

  private final CheckpointMetadata metadata;

  public CheckpointReader(String path) throws IOException {
    CompletedCheckpointStorageLocation location =
        AbstractFsCheckpointStorageAccess.resolveCheckpointPointer(path);
    try (DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(location.getMetadataHandle().openInputStream()))) {
      metadata = Checkpoints.loadCheckpointMetadata(in, CLASSES, location.getExternalPointer());
    }
  }

  public long checkpoint() {
    return metadata.getCheckpointId();
  }

  /** The splits of all readers of the source with a uid. */
  public List<byte[]> splits(String uid) throws Exception {
    return values(
        uid::equals,
        new ListStateDescriptor<>("SourceReaderState", BytePrimitiveArraySerializer.INSTANCE));
  }

  /** The elements of a list state, from all subtasks of the operators with some uids. */
  public <T> List<T> values(Predicate<String> uids, ListStateDescriptor<T> descriptor)
      throws Exception {
    String name = descriptor.getName();
    List<OperatorStateHandle> handles =
        metadata.getOperatorStates().stream()
            .filter(operator -> operator.getOperatorUid().filter(uids).isPresent())
            .flatMap(operator -> operator.getStates().stream())
            .flatMap(subtask -> subtask.getManagedOperatorState().stream())
            .filter(handle -> handle.getStateNameToPartitionOffsets().containsKey(name))
            .toList();
    List<T> values = new ArrayList<>();
    if (handles.isEmpty()) {
      return values;
    }
    boolean union =
        requireNonNull(handles.get(0).getStateNameToPartitionOffsets().get(name))
                .getDistributionMode()
            == OperatorStateHandle.Mode.UNION;

    try (CloseableRegistry streams = new CloseableRegistry();
        DefaultOperatorStateBackend store =
            new DefaultOperatorStateBackendBuilder(
                    CLASSES, new ExecutionConfig(), false, handles, streams)
                .build()) {
      (union ? store.getUnionListState(descriptor) : store.getListState(descriptor))
          .get()
          .forEach(values::add);
      return values;
    }
  }
}

package dev.tenon.jobs.recovery;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.PublishedGeneration;
import dev.tenon.schemas.UserException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.CompletedCheckpointStorageLocation;
import org.apache.flink.runtime.state.DefaultOperatorStateBackend;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.FunctionWithException;

/** What a checkpoint or savepoint says, as far as a restart must know it before the job runs. */
public final class StoredState {
  private static final ClassLoader CLASSES = StoredState.class.getClassLoader();

  private final String path;
  private final CheckpointMetadata metadata;
  private final Lineage lineage;
  private final Instant taken;

  private StoredState(String path) throws Exception {
    this.path = path;
    CompletedCheckpointStorageLocation location =
        AbstractFsCheckpointStorageAccess.resolveCheckpointPointer(path);
    try (DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(location.getMetadataHandle().openInputStream()))) {
      metadata = Checkpoints.loadCheckpointMetadata(in, CLASSES, location.getExternalPointer());
    }
    List<String> lineages = values(KeepLineage.UID::equals, KeepLineage.descriptor());
    if (lineages.isEmpty()) {
      throw new IOException("it is not the state of a pipeline");
    }
    lineage = Lineage.parse(lineages.get(0));
    List<Long> times = values(KeepLineage.UID::equals, KeepLineage.timeDescriptor());
    Path folder = new Path(path);
    taken =
        Instant.ofEpochMilli(
            times.isEmpty()
                ? folder.getFileSystem().getFileStatus(folder).getModificationTime()
                : times.get(0));
  }

  public static StoredState read(String path) {
    return reading(path, () -> new StoredState(path));
  }

  /** Its directory. */
  public String path() {
    return path;
  }

  long checkpoint() {
    return metadata.getCheckpointId();
  }

  public Lineage lineage() {
    return lineage;
  }

  public Instant taken() {
    return taken;
  }

  /** Whether a part still held rows back for a load or a replay. */
  boolean isLoading(String part) {
    String prefix = step(part).uid("");
    return PublishedGeneration.isLoading(
        values(uid -> uid.startsWith(prefix), PublishedGeneration.descriptor()));
  }

  /** For a staged part, the files that it needs. The last has the rows that it ends on. */
  public List<String> stagedFiles(String part) {
    return splits(part, "staged", StagedTable::storedFiles);
  }

  /** Reads the splits that one of a part's sources has stored. */
  public <T> T splits(
      String part, String source, FunctionWithException<List<byte[]>, T, IOException> reader) {
    List<byte[]> splits =
        values(
            step(part).uid(source)::equals,
            new ListStateDescriptor<>("SourceReaderState", BytePrimitiveArraySerializer.INSTANCE));
    return reading(path, () -> reader.apply(splits));
  }

  private LiveStep step(String part) {
    return requireNonNull(lineage.parts().get(part)).step(part);
  }

  /** The elements of a list state, from all subtasks of the operators with some uids. */
  public <T> List<T> values(Predicate<String> uids, ListStateDescriptor<T> descriptor) {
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
    return reading(
        path,
        () -> {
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
        });
  }

  private static <T> T reading(String path, Callable<T> question) {
    try {
      return question.call();
    } catch (Exception e) {
      Throwable root = ExceptionUtils.findThrowable(e, cause -> cause.getCause() == null).orElse(e);
      throw new UserException(
          "cannot read the state in %s: %s"
              .formatted(path, Objects.toString(root.getMessage(), root.toString())),
          e);
    }
  }
}

package dev.tenon.jobs.recovery;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.flink.CheckpointReader;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.PublishedGeneration;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.FunctionWithException;

/** What a checkpoint or savepoint says, as far as a restart must know it before the job runs. */
public final class StoredState {

  private final String path;
  private final CheckpointReader reader;
  private final Lineage lineage;
  private final Instant taken;

  private StoredState(String path) throws Exception {
    this.path = path;
    reader = new CheckpointReader(path);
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
    return reader.checkpoint();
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
      String part, String source, FunctionWithException<List<byte[]>, T, IOException> parser) {
    return reading(path, () -> parser.apply(reader.splits(step(part).uid(source))));
  }

  /** See {@link CheckpointReader#values}. */
  public <T> List<T> values(Predicate<String> uids, ListStateDescriptor<T> descriptor) {
    return reading(path, () -> reader.values(uids, descriptor));
  }

  private LiveStep step(String part) {
    return requireNonNull(lineage.parts().get(part)).step(part);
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

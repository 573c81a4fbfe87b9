package dev.tenon.jobs.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.schemas.UserException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's checkpoints. Each start has a folder of its own, {@code run-N}, with Flink's
 * checkpoints and, after a clean stop, a savepoint. A checkpoint may use files of earlier runs, so
 * those are deleted only once a savepoint stands alone.
 */
final class StateDirectory implements AutoCloseable {
  private static final Pattern RUN = Pattern.compile("run-(\\d{1,9})");
  private static final Pattern JOB = Pattern.compile("[0-9a-f]{32}");
  private static final Pattern SNAPSHOT = Pattern.compile("chk-\\d+|savepoint-.+");

  private final Path root;
  private final FileSystem files;
  private final @Nullable FileChannel lock;

  private StateDirectory(Path root, FileSystem files, @Nullable FileChannel lock) {
    this.root = root;
    this.files = files;
    this.lock = lock;
  }

  /** Opens a directory, which is locked if it is on this machine. */
  static StateDirectory open(Path path) {
    try {
      FileSystem files = path.getFileSystem();
      Path root = path.makeQualified(files);
      files.mkdirs(root);
      return new StateDirectory(root, files, files.isDistributedFS() ? null : lock(root));
    } catch (IOException e) {
      throw new UserException("cannot keep state in %s: %s".formatted(path, e), e)
          .hint("choose another directory with state");
    }
  }

  private static FileChannel lock(Path root) throws IOException {
    FileChannel channel =
        FileChannel.open(
            java.nio.file.Path.of(root.getPath(), "lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE);
    try {
      if (channel.tryLock() != null) {
        return channel;
      }
    } catch (OverlappingFileLockException heldInThisProcess) {
      // Closing the channel would release the other run's lock as well.
      throw inUse(root);
    }
    channel.close();
    throw inUse(root);
  }

  private static UserException inUse(Path root) {
    return new UserException("another run is using the state in " + root.getPath())
        .hint("stop it first, or give this pipeline another name");
  }

  /** The last checkpoint of the last run that completed one. */
  @Nullable StoredState latest() throws IOException {
    return newestSnapshot().map(snapshot -> StoredState.read(snapshot.toString())).orElse(null);
  }

  /**
   * Refuses to go on beside a job on a cluster, which holds no lock once its client has gone. Such
   * a job gives itself away by its next checkpoint.
   */
  void requireAbandoned(Duration patience) throws IOException, InterruptedException {
    Optional<Path> seen = newestSnapshot();
    if (seen.isEmpty()) {
      return;
    }
    try {
      long written = files.getFileStatus(new Path(seen.get(), "_metadata")).getModificationTime();
      Thread.sleep(
          Math.max(
              0,
              Math.min(
                  patience.toMillis(),
                  written + patience.toMillis() - System.currentTimeMillis())));
    } catch (FileNotFoundException replacedAlready) {
      throw inUse(root);
    }
    if (!newestSnapshot().equals(seen)) {
      throw inUse(root);
    }
  }

  /** The folder for a run that is about to start. */
  Path nextRun() throws IOException {
    List<Path> runs = runs();
    return new Path(root, "run-" + (runs.isEmpty() ? 1 : number(runs.get(0)) + 1));
  }

  /** After a clean stop, deletes all but the run's savepoint. */
  void keepOnlySavepointOf(Path run) throws IOException {
    if (children(run, SNAPSHOT).isEmpty()) {
      return;
    }
    List<Path> obsolete = new ArrayList<>(children(run, JOB));
    runs().stream().filter(other -> number(other) < number(run)).forEach(obsolete::add);
    for (Path folder : obsolete) {
      files.delete(folder, true);
    }
  }

  /**
   * Deletes every run, the oldest first, so that an interruption leaves no stale state in front.
   */
  void clear() throws IOException {
    List<Path> runs = runs();
    for (int i = runs.size() - 1; i >= 0; i--) {
      files.delete(runs.get(i), true);
    }
  }

  /**
   * The ids of topics that the last start found empty, and may have written without a checkpoint.
   */
  Set<String> claimedTopics() throws IOException {
    if (!files.exists(claims())) {
      return Set.of();
    }
    try (InputStream in = files.open(claims())) {
      return new String(in.readAllBytes(), UTF_8).lines().collect(Collectors.toSet());
    }
  }

  void claimTopics(Set<String> ids) throws IOException {
    try (OutputStream out = files.create(claims(), FileSystem.WriteMode.OVERWRITE)) {
      out.write(String.join("\n", ids).getBytes(UTF_8));
    }
  }

  private Path claims() {
    return new Path(root, "claimed-topics");
  }

  private Optional<Path> newestSnapshot() throws IOException {
    for (Path run : runs()) {
      List<Path> snapshots = new ArrayList<>(children(run, SNAPSHOT));
      for (Path job : children(run, JOB)) {
        snapshots.addAll(children(job, SNAPSHOT));
      }
      snapshots.sort(Comparator.comparingLong(StateDirectory::number).reversed());
      for (Path snapshot : snapshots) {
        if (files.exists(new Path(snapshot, "_metadata"))) {
          return Optional.of(snapshot);
        }
      }
    }
    return Optional.empty();
  }

  /** The newest first. */
  private List<Path> runs() throws IOException {
    return children(root, RUN).stream()
        .sorted(Comparator.comparingLong(StateDirectory::number).reversed())
        .toList();
  }

  /** A run's savepoint is the last thing that it does. */
  private static long number(Path folder) {
    String name = folder.getName();
    return name.startsWith("savepoint-")
        ? Long.MAX_VALUE
        : Long.parseLong(name.substring(name.indexOf('-') + 1));
  }

  private List<Path> children(Path folder, Pattern name) throws IOException {
    FileStatus[] found = files.exists(folder) ? files.listStatus(folder) : null;
    return found == null
        ? List.of()
        : Arrays.stream(found)
            .map(FileStatus::getPath)
            .filter(path -> name.matcher(path.getName()).matches())
            .toList();
  }

  @Override
  public void close() throws IOException {
    if (lock != null) {
      lock.close();
    }
  }
}

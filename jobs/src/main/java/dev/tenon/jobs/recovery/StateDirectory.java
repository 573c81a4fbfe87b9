package dev.tenon.jobs.recovery;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JacksonException;
import dev.tenon.schemas.UserException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's checkpoints. Each start has a folder of its own, {@code run-N}, with Flink's
 * checkpoints and, after a clean stop, a savepoint. A checkpoint may use files of earlier runs, so
 * those are deleted as they fall out of use.
 */
public final class StateDirectory implements AutoCloseable {
  private static final String START_RECORD = "start.json";
  private static final Pattern ANY = Pattern.compile(".+");
  private static final Pattern RUN = Pattern.compile("run-(\\d{1,9})");
  private static final Pattern JOB = Pattern.compile("[0-9a-f]{32}");
  private static final Pattern STATE_FILE =
      Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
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
  public static StateDirectory open(Path path) {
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

  /** A directory without its lock, for a look at it or for the job that it was opened for. */
  public static StateDirectory at(Path path) throws IOException {
    FileSystem files = path.getFileSystem();
    return new StateDirectory(path.makeQualified(files), files, null);
  }

  static Path leaseIn(Path root) {
    return new Path(root, "lease");
  }

  /** The folder of the staged tables. */
  public Path tables() {
    return new Path(root, "tables");
  }

  public Set<String> stagedFiles() throws IOException {
    return children(tables(), ANY).stream().map(Path::getName).collect(Collectors.toSet());
  }

  public boolean isLocked() {
    return lock != null;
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

  public boolean hasState() throws IOException {
    return newestSnapshot().isPresent();
  }

  /** The last checkpoint of the last run that completed one, unless a later run dropped it. */
  @Nullable StoredState latest() throws IOException {
    while (true) {
      Optional<Path> newest = newestSnapshot();
      try {
        return newest.map(snapshot -> StoredState.read(snapshot.toString())).orElse(null);
      } catch (UserException e) {
        // A running job deletes each checkpoint once it has the next.
        if (newestSnapshot().equals(newest)) {
          throw e;
        }
      }
    }
  }

  /** What the last start decided, if it left no checkpoint. */
  StartRecord lastAttempt() throws IOException {
    for (Path run : runs()) {
      if (newestSnapshot(run).isPresent()) {
        break;
      }
      Optional<StartRecord> record = startRecord(run);
      if (record.isPresent()) {
        return record.get();
      }
    }
    return StartRecord.NONE;
  }

  /** Stores a {@link StartRecord}, unless the run has it. */
  public void record(Path run, String json) throws IOException {
    if (startRecord(run).isEmpty()) {
      try (OutputStream out =
          files.create(new Path(run, START_RECORD), FileSystem.WriteMode.OVERWRITE)) {
        out.write(json.getBytes(UTF_8));
      }
    }
  }

  private Optional<StartRecord> startRecord(Path run) throws IOException {
    try (InputStream in = files.open(new Path(run, START_RECORD))) {
      return Optional.of(Lineage.JSON.readValue(in, StartRecord.class));
    } catch (FileNotFoundException | JacksonException neverWrittenInFull) {
      return Optional.empty();
    }
  }

  /** Whether a job holds the {@link Lease}, as far as can be told without waiting. */
  public boolean seemsInUse() throws IOException {
    long expired = System.currentTimeMillis() - Lease.TERM.toMillis();
    return Lease.read(leaseIn(root)).filter(lease -> lease.renewed() > expired).isPresent();
  }

  /** Refuses to go on beside a job that holds no lock here, as one on a cluster does not. */
  public void requireAbandoned() throws IOException, InterruptedException {
    Optional<Lease> lease = Lease.read(leaseIn(root));
    if (lease.filter(held -> held.renewed() == 0 || (held.locked() && isLocked())).isPresent()) {
      return;
    }
    Optional<Path> sign = signOfLife();
    if (sign.isEmpty()) {
      return;
    }
    try {
      long written = files.getFileStatus(sign.get()).getModificationTime();
      long deadline = Math.min(written, System.currentTimeMillis()) + Lease.TERM.toMillis();
      do {
        Thread.sleep(100);
        Optional<Lease> now = Lease.read(leaseIn(root));
        if (now.filter(held -> held.renewed() == 0).isPresent()) {
          return;
        }
        if ((now.isPresent() && !now.equals(lease)) || !signOfLife().equals(sign)) {
          throw inUse(root);
        }
      } while (System.currentTimeMillis() < deadline);
    } catch (FileNotFoundException replacedAlready) {
      throw inUse(root);
    }
  }

  /** A job of release 0.1.0 has no lease, and gives itself away by its checkpoints. */
  private Optional<Path> signOfLife() throws IOException {
    return files.exists(leaseIn(root))
        ? Optional.of(leaseIn(root))
        : newestSnapshot()
            .filter(snapshot -> snapshot.getName().startsWith("chk-"))
            .map(snapshot -> new Path(snapshot, "_metadata"));
  }

  /** The folder for a run that is about to start. */
  public Path nextRun() throws IOException {
    List<Path> runs = runs();
    return new Path(root, "run-" + (runs.isEmpty() ? 1 : number(runs.get(0)) + 1));
  }

  /** After a clean stop, deletes all but the run's savepoint. */
  public void keepOnlySavepointOf(Path run) throws IOException {
    if (children(run, SNAPSHOT).isEmpty()) {
      return;
    }
    deleteRunsBefore(run);

    for (Path folder : children(run, JOB)) {
      files.delete(folder, true);
    }
  }

  /**
   * What the runs before that of a checkpoint have left, and it does not use. Flink names each file
   * of state by a UUID, and a checkpoint's metadata spells out those that it uses.
   */
  public List<Path> leftBefore(Path checkpoint) throws IOException {
    Set<String> used;
    try (InputStream in = files.open(new Path(checkpoint, "_metadata"))) {
      used =
          STATE_FILE
              .matcher(new String(in.readAllBytes(), ISO_8859_1))
              .results()
              .map(MatchResult::group)
              .collect(Collectors.toSet());
    }
    Path ownRun = checkpoint;
    while (!RUN.matcher(ownRun.getName()).matches()) {
      ownRun = ownRun.getParent();
    }
    List<Path> unused = new ArrayList<>();
    for (Path run : runs()) {
      if (number(run) < number(ownRun)) {
        unused.addAll(unusedIn(run, used));
      }
    }
    return unused;
  }

  /** The folder itself if nothing in it is used. */
  private List<Path> unusedIn(Path folder, Set<String> used) throws IOException {
    List<Path> unused = new ArrayList<>();
    boolean whole = true;
    for (FileStatus child : requireNonNullElse(files.listStatus(folder), new FileStatus[0])) {
      Path path = child.getPath();
      List<Path> within =
          child.isDir() ? unusedIn(path, used) : isUsed(path, used) ? List.of() : List.of(path);
      whole &= within.equals(List.of(path));
      unused.addAll(within);
    }
    return whole ? List.of(folder) : unused;
  }

  /** Another backend may add to the UUID in a file's name. */
  private static boolean isUsed(Path file, Set<String> used) {
    return STATE_FILE.matcher(file.getName()).results().anyMatch(id -> used.contains(id.group()));
  }

  /** The oldest go first, so that an interruption leaves no stale state in front. */
  void deleteRunsBefore(Path run) throws IOException {
    List<Path> runs = runs();
    for (int i = runs.size() - 1; i >= 0 && number(runs.get(i)) < number(run); i--) {
      files.delete(runs.get(i), true);
    }
  }

  private Optional<Path> newestSnapshot() throws IOException {
    for (Path run : runs()) {
      Optional<Path> snapshot = newestSnapshot(run);
      if (snapshot.isPresent() || startRecord(run).filter(StartRecord::fresh).isPresent()) {
        return snapshot;
      }
    }
    return Optional.empty();
  }

  private Optional<Path> newestSnapshot(Path run) throws IOException {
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
    return Optional.empty();
  }

  /** The newest first. */
  private List<Path> runs() throws IOException {
    return children(root, RUN).stream()
        .sorted(Comparator.comparingLong(StateDirectory::number).reversed())
        .toList();
  }

  /** A run's savepoint is the last thing that it does. */
  static long number(Path folder) {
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

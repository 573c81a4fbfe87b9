package dev.tenon.jobs.staged;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.flink.core.fs.Path;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the versions of a staged table that follow the one that its consumers have, and the changes
 * that lead to each: first the version that the job was planned with, then those of its file.
 */
final class StagedVersions {
  private static final Logger LOG = LoggerFactory.getLogger(StagedVersions.class);

  /** A file that is written in place must have stood still for this long. */
  private static final Duration SETTLING = Duration.ofMillis(500);

  /** The staged files of a version's rows and of the changes since the one before. */
  record Version(String rows, String changes) {}

  private final String name;
  private final StagedTable table;
  private final Counter failures;
  private String current;
  private String stamp = "";
  private String complaint = "";

  StagedVersions(String name, StagedTable table, String current, Counter failures) {
    this.name = name;
    this.table = table;
    this.current = current;
    this.failures = failures;
  }

  /** The version that the job was planned with. */
  Version planned() throws IOException {
    return moveTo(table.file());
  }

  /** Looks at the file again and again, until the thread is interrupted. */
  void follow(StagedTable.Refresh refresh, Consumer<Version> found) throws InterruptedException {
    stamp = table.isSameAs(current) ? refresh.stamp() : "";
    while (true) {
      Thread.sleep(requireNonNull(refresh.file().refresh()).toMillis());
      Version version = next(refresh);
      if (version != null) {
        found.accept(version);
      }
    }
  }

  /** Null if the file has the same rows, is being written, or cannot be read. */
  @Nullable Version next(StagedTable.Refresh refresh) throws InterruptedException {
    try {
      Version version = look(refresh);
      complaint = "";
      return version;
    } catch (UserException | IOException | UncheckedIOException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      failures.inc();
      String line = "%s keeps its old rows: %s".formatted(name, e.getMessage());
      if (!line.equals(complaint)) {
        complaint = line;
        LOG.warn(Terminal.printable(line.replaceAll("\n\\s*", "; ")));
      }
      return null;
    }
  }

  private @Nullable Version look(StagedTable.Refresh refresh)
      throws IOException, InterruptedException {
    Path partial = table.path(UUID.randomUUID() + ".partial");
    try (RefreshedFile file = new RefreshedFile(refresh.file(), Terminal.ofProcess())) {
      String seen = file.stamp();
      if (seen.equals(stamp)) {
        return null;
      }
      Thread.sleep(SETTLING.toMillis());
      if (!seen.equals(stampNow(refresh))) {
        return null;
      }
      file.requireFit(table.schema());
      file.stage(table.schema(), partial);
      if (!seen.equals(stampNow(refresh))) {
        return null;
      }
      String digest = RowFile.digest(partial);
      Version version = null;
      if (!current.startsWith(digest)) {
        String rows = digest + "-" + UUID.randomUUID() + ".rows";
        StagedTable.rename(partial, table.path(rows));
        version = moveTo(rows);
      }
      stamp = seen;
      return version;
    } finally {
      partial.getFileSystem().delete(partial, false);
    }
  }

  private static String stampNow(StagedTable.Refresh refresh) {
    try (RefreshedFile file = new RefreshedFile(refresh.file(), Terminal.ofProcess())) {
      return file.stamp();
    }
  }

  private Version moveTo(String rows) throws IOException {
    String changes = UUID.randomUUID() + ".changes";
    RowsByKey.difference(
        table.schema(), table.path(current), table.path(rows), table.path(changes));
    current = rows;
    return new Version(rows, changes);
  }

  /** Whether a task made the file, as opposed to the planning of a job, so no other needs it. */
  static boolean isOwn(String file) {
    return file.contains("-");
  }
}

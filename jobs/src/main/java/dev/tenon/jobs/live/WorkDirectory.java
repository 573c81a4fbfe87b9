package dev.tenon.jobs.live;

import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where an embedded cluster keeps its temporary files, among them RocksDB's copy of all state. A
 * process that is killed cannot delete them, so each holds a lock on its folder, and deletes this
 * user's folders that nobody holds.
 */
final class WorkDirectory {
  private static final Logger LOG = LoggerFactory.getLogger(WorkDirectory.class);
  private static final String PREFIX = "tenon-work-";
  private static final String LOCK = "lock";
  private static @Nullable WorkDirectory own;

  private final Path folder;

  @SuppressWarnings("UnusedVariable") // Were it collected, the lock would go with it.
  private final FileChannel lock;

  private WorkDirectory(Path parent) throws IOException {
    folder = Files.createTempDirectory(parent, PREFIX);
    // The file gets its name only once it is locked.
    Path unlocked = folder.resolve("new");
    lock = FileChannel.open(unlocked, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    lock.lock();
    Files.move(unlocked, folder.resolve(LOCK));
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> delete(folder), "remove temporary files"));
  }

  static synchronized Path ofThisProcess() {
    if (own == null) {
      Path parent = Path.of(System.getProperty("java.io.tmpdir"));
      try {
        own = new WorkDirectory(parent);
        own.deleteAbandonedSiblings();
      } catch (IOException e) {
        throw new UserException("cannot keep temporary files in %s: %s".formatted(parent, e), e);
      }
    }
    return own.folder;
  }

  private void deleteAbandonedSiblings() throws IOException {
    try (DirectoryStream<Path> siblings =
        Files.newDirectoryStream(folder.resolveSibling("."), PREFIX + "*")) {
      for (Path sibling : siblings) {
        if (!sibling.endsWith(folder.getFileName())) {
          deleteIfAbandoned(sibling);
        }
      }
    }
  }

  private void deleteIfAbandoned(Path other) {
    try (FileChannel held =
        FileChannel.open(
            other.resolve(LOCK), StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
      if (Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
          && Files.getOwner(other).equals(Files.getOwner(folder))
          && held.tryLock() != null) {
        delete(other);
      }
    } catch (IOException | OverlappingFileLockException notOursOrGone) {
      LOG.debug("{} stays", other, notOursOrGone);
    }
  }

  /** The lock goes last, so that another process can finish the work. */
  private static void delete(Path folder) {
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(folder, file -> !file.endsWith(LOCK))) {
      for (Path file : files) {
        FileUtils.deleteFileOrDirectory(file.toFile());
      }
      FileUtils.deleteDirectory(folder.toFile());
    } catch (IOException e) {
      LOG.debug("{} stays", folder, e);
    }
  }
}

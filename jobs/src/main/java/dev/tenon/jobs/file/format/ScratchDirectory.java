package dev.tenon.jobs.file.format;

import dev.tenon.jobs.run.Terminal;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.slf4j.LoggerFactory;

/**
 * A directory of unfinished files, which goes away when it is closed or the process is told to
 * stop.
 */
public final class ScratchDirectory implements Closeable {
  private static final String MARKER = "_open";

  private final Location directory;
  private final Thread onShutdown = new Thread(this::remove, "remove unfinished files");
  private boolean removed;

  /** Work that a stop of the process waits for. */
  public interface Step {
    void run() throws IOException;
  }

  private ScratchDirectory(Location directory) {
    this.directory = directory;
    Runtime.getRuntime().addShutdownHook(onShutdown);
  }

  /** In the system's place for temporary files, where only this user can read it. */
  public static ScratchDirectory temporary(String label, Terminal terminal) throws IOException {
    Path parent =
        terminal
            .directory()
            .resolve(
                terminal
                    .environment()
                    .getOrDefault("TMPDIR", System.getProperty("java.io.tmpdir")));
    return new ScratchDirectory(Location.of(label, Files.createTempDirectory(parent, "tenon-")))
        .marked();
  }

  /** In a given directory, hidden from those who read it. */
  public static ScratchDirectory in(Location parent) throws IOException {
    Location directory = parent.child(".tenon-" + UUID.randomUUID()).labelled(parent.label());
    return new ScratchDirectory(directory).marked();
  }

  private synchronized ScratchDirectory marked() throws IOException {
    try {
      directory.makeDirectories();
      directory.child(MARKER).create().close();
      return this;
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /**
   * Makes a file in a scratch directory, but does not bring back one that is gone or was never
   * here.
   */
  public static OutputStream create(Location directory, String name) throws IOException {
    if (!directory.child(MARKER).exists()) {
      throw new IOException(
          "this machine does not see "
              + directory.uri().getPath()
              + "; a cluster has to share the directory");
    }
    return new BufferedOutputStream(directory.child(name).create(), 64 << 10);
  }

  public Location directory() {
    return directory;
  }

  public synchronized void withoutStopping(Step step) throws IOException {
    if (removed) {
      throw new IOException("the run was stopped");
    }
    step.run();
  }

  private synchronized void remove() {
    removed = true;
    try {
      directory.child(MARKER).delete();
      // A task may be making a file at this moment, but makes no other once the marker is gone.
      directory.delete();
      directory.delete();
    } catch (IOException e) {
      LoggerFactory.getLogger(ScratchDirectory.class).warn("cannot remove {}", directory.uri(), e);
    }
  }

  @Override
  public void close() {
    remove();
    try {
      Runtime.getRuntime().removeShutdownHook(onShutdown);
    } catch (IllegalStateException alreadyStopping) {
      // The hook finds nothing left to do.
    }
  }
}

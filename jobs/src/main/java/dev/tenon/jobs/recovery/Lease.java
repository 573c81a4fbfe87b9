package dev.tenon.jobs.recovery;

import com.fasterxml.jackson.core.JacksonException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/**
 * Which run uses a state directory, on any file system. A running job renews the file, so a start
 * that sees it change is refused. A job that finds a later run in it ends.
 *
 * @param token tells apart two starts that took the same run number
 * @param locked whether the job ends with a process that holds the directory's lock
 * @param renewed in milliseconds since 1970, or 0 once the job has let go
 */
public record Lease(long run, String token, boolean locked, long renewed) {
  static final Duration RENEWAL = Duration.ofSeconds(1);

  /** How long it must stand still before its job counts as dead. */
  static final Duration TERM = Duration.ofSeconds(6);

  /** Empty if there is none, or if it is just being written. */
  static Optional<Lease> read(Path file) throws IOException {
    try (InputStream in = file.getFileSystem().open(file)) {
      return Optional.of(Lineage.JSON.readValue(in, Lease.class));
    } catch (FileNotFoundException | JacksonException absent) {
      return Optional.empty();
    }
  }

  public void write(Path file) throws IOException {
    byte[] json = Lineage.JSON.writeValueAsBytes(this);
    try (OutputStream out = file.getFileSystem().create(file, FileSystem.WriteMode.OVERWRITE)) {
      out.write(json);
    }
  }

  Lease renewedAt(long time) {
    return new Lease(run, token, locked, time);
  }

  boolean displaces(Lease other) {
    return run > other.run || (run == other.run && !token.equals(other.token));
  }
}

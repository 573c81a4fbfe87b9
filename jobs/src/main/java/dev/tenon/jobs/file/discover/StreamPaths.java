package dev.tenon.jobs.file.discover;

import dev.tenon.jobs.file.format.Location;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Recognises paths that name a stream, which can be read only once and cannot be replaced. */
public final class StreamPaths {
  private static final Pattern DESCRIPTOR =
      Pattern.compile("/dev/std(in|out|err)|/(dev|proc/[^/]+)/fd/\\d+");

  private StreamPaths() {}

  public static boolean isStandardInput(String path) {
    return Set.of("-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0").contains(path);
  }

  public static boolean isStandardOutput(String path) {
    return Set.of("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1").contains(path);
  }

  /** The path, if it is a pipe, a device, or one of this process's descriptors. */
  public static Optional<Path> at(Location location) {
    return location
        .local()
        .filter(
            path ->
                DESCRIPTOR.matcher(path.toString()).matches()
                    || (Files.exists(path)
                        && !Files.isRegularFile(path)
                        && !Files.isDirectory(path)));
  }

  /** Whether a write failed because the reader has gone, as {@code head} does. */
  public static boolean isClosedPipe(IOException failure) throws IOException {
    // Only the message tells, and it is in the user's language, so the same failure is made anew.
    Pipe pipe = Pipe.open();
    pipe.source().close();
    try (Pipe.SinkChannel sink = pipe.sink()) {
      sink.write(ByteBuffer.allocate(1));
      return false;
    } catch (IOException closed) {
      return Objects.equals(closed.getMessage(), failure.getMessage());
    }
  }
}

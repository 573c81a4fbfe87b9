package dev.tenon.operators.batch.spill;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** A temporary file that is made on the first write, and is gone once it is closed. */
final class SpillFile implements Closeable {
  /** The JDK copies through a direct buffer as large as the transfer, and keeps that buffer. */
  private static final int LONGEST_TRANSFER = 256 << 10;

  private final Path path;
  private @Nullable FileChannel channel;
  private long size;

  SpillFile(Path path) {
    this.path = path;
  }

  /** Returns where the bytes are. */
  long append(byte[] bytes, int length) throws IOException {
    if (channel == null) {
      channel =
          FileChannel.open(
              path,
              StandardOpenOption.CREATE_NEW,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    }
    long start = size;
    try {
      for (int done = 0; done < length; ) {
        done +=
            channel.write(
                ByteBuffer.wrap(bytes, done, Math.min(length - done, LONGEST_TRANSFER)),
                start + done);
      }
    } catch (IOException e) {
      throw new IOException(
          "cannot write temporary rows to %s (Flink's io.tmp.dirs): %s"
              .formatted(path.getParent(), e.getMessage()),
          e);
    }
    size += length;
    return start;
  }

  void read(long start, byte[] target, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int count =
          requireNonNull(channel)
              .read(
                  ByteBuffer.wrap(target, done, Math.min(length - done, LONGEST_TRANSFER)),
                  start + done);
      if (count < 0) {
        throw new EOFException("the temporary file " + path + " was cut short");
      }
      done += count;
    }
  }

  @Override
  public void close() throws IOException {
    if (channel != null) {
      channel.close();
    }
  }
}

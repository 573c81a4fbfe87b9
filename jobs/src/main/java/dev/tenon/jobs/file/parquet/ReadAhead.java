package dev.tenon.jobs.file.parquet;

import dev.tenon.jobs.file.format.StoredFile;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.commons.io.IOUtils;
import org.apache.flink.core.fs.FSDataInputStream;

/** Reads one stretch of a file through a buffer, while others read theirs from the same stream. */
final class ReadAhead extends InputStream {
  /** Old writers gave a chunk too short a length, so a little is read past a stretch's end. */
  private static final int LEAST_BYTES = 256;

  private static final int LONGEST_READ = 64 << 10;

  private final Shared file;
  private final long end;
  private long next;
  private ByteBuffer buffer = ByteBuffer.allocate(0);

  /** An open file, with one array for whatever its readers take that is longer than a step. */
  static final class Shared implements Closeable {
    private static final int LONGEST_KEPT = 8 << 20;

    private final FSDataInputStream in;
    private final long size;
    private final int step;
    private byte[] spare = {};

    /** Each reader reads {@code step} bytes at a time. */
    Shared(StoredFile file, int step) throws IOException {
      this.in = file.open();
      this.size = file.size();
      this.step = Math.max(LEAST_BYTES, step);
    }

    private byte[] array(int length) {
      if (length > LONGEST_KEPT) {
        return new byte[length];
      }
      spare = length > spare.length ? new byte[length + length / 8] : spare;
      return spare;
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }

  ReadAhead(Shared file, long start, long end) {
    this.file = file;
    this.next = start;
    this.end = end;
  }

  @Override
  public int read() throws IOException {
    fill(1);
    return buffer.get() & 0xff;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    take(length).get(target, offset, length);
    return length;
  }

  /** The next bytes, which are valid until more of the file is read. */
  ByteBuffer take(int length) throws IOException {
    int buffered = buffer.remaining();
    if (length > buffered && length > file.step) {
      require(length - buffered);
      byte[] bytes = file.array(length);
      buffer.get(bytes, 0, buffered);
      fetch(bytes, buffered, length - buffered);
      return ByteBuffer.wrap(bytes, 0, length);
    }
    fill(length);
    ByteBuffer taken = ByteBuffer.wrap(buffer.array(), buffer.position(), length);
    buffer.position(buffer.position() + length);
    return taken;
  }

  void pass(int length) {
    int buffered = Math.min(length, buffer.remaining());
    buffer.position(buffer.position() + buffered);
    next += length - buffered;
  }

  private void fill(int length) throws IOException {
    int missing = length - buffer.remaining();
    if (missing <= 0) {
      return;
    }
    require(missing);
    long ahead = Math.max(LEAST_BYTES, Math.min(file.step - buffer.remaining(), end - next));
    int count = (int) Math.max(missing, Math.min(ahead, file.size - next));
    int size = buffer.remaining() + count;
    buffer = size > buffer.capacity() ? ByteBuffer.allocate(size).put(buffer) : buffer.compact();
    fetch(buffer.array(), buffer.position(), count);
    buffer.position(0).limit(size);
  }

  private void require(int count) throws EOFException {
    if (next < 0 || count > file.size - next) {
      throw new EOFException();
    }
  }

  private void fetch(byte[] target, int offset, int count) throws IOException {
    file.in.seek(next);
    // The JDK copies each read through native memory of its size.
    for (int done = 0; done < count; done += LONGEST_READ) {
      IOUtils.readFully(file.in, target, offset + done, Math.min(LONGEST_READ, count - done));
    }
    next += count;
  }
}

package dev.tenon.jobs.file.parquet;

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

  private final Shared file;
  private final long end;
  private long next;
  private ByteBuffer buffer = ByteBuffer.allocate(0);

  /**
   * An open file.
   *
   * @param step how much each of its readers reads at a time
   */
  record Shared(FSDataInputStream in, long size, int step) {}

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

  /** The next bytes, which are valid until more are read. */
  ByteBuffer take(int length) throws IOException {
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
    if (next < 0 || missing > file.size - next) {
      throw new EOFException();
    }
    long ahead = Math.max(LEAST_BYTES, Math.min(file.step, end - next));
    int count = (int) Math.max(missing, Math.min(ahead, file.size - next));
    int size = buffer.remaining() + count;
    buffer =
        size > buffer.capacity()
            ? ByteBuffer.allocate(size + Math.min(size / 8, 1 << 20)).put(buffer)
            : buffer.compact();
    file.in.seek(next);
    IOUtils.readFully(file.in, buffer.array(), buffer.position(), count);
    buffer.position(0).limit(size);
    next += count;
  }
}

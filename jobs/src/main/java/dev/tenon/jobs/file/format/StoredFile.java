package dev.tenon.jobs.file.format;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import org.apache.flink.core.fs.FSDataInputStream;

/**
 * A file as it was when the run first saw it. What is appended later is not read.
 *
 * @param modified in milliseconds since 1970
 */
public record StoredFile(Location location, long size, long modified) implements Serializable {
  public String label() {
    return location.label();
  }

  /** The bytes from {@code start} up to {@code end}. It fails if the file has become shorter. */
  public InputStream read(long start, long end) throws IOException {
    FSDataInputStream file = location.open();
    if (start > 0) {
      file.seek(start);
    }
    return new InputStream() {
      private long left = end - start;

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] target, int offset, int length) throws IOException {
        if (left == 0) {
          return length == 0 ? 0 : -1;
        }
        int count = file.read(target, offset, (int) Math.min(length, left));
        if (count < 0) {
          throw new IOException("it became shorter while it was being read");
        }
        left -= count;
        return count;
      }

      @Override
      public void close() throws IOException {
        file.close();
      }
    };
  }
}

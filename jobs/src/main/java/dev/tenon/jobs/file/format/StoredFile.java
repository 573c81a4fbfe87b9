package dev.tenon.jobs.file.format;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.flink.core.fs.FSDataInputStream;

/**
 * A file as it was when the run first saw it. Lines that are appended later are not read, and any
 * other change stops the reading.
 *
 * @param modified in milliseconds since 1970
 * @param inode tells a local file from another that is renamed to its place; 0 if unknown
 * @param ending the last bytes of a local file, if they end a line; otherwise empty
 */
public record StoredFile(Location location, long size, long modified, long inode, String ending)
    implements Serializable {
  private static final int ENDING_BYTES = 64;

  static StoredFile of(Location location, long size, long modified) throws IOException {
    Optional<Path> local =
        location
            .local()
            .filter(
                path ->
                    size > 0
                        && Files.isRegularFile(path)
                        && path.getFileSystem().supportedFileAttributeViews().contains("unix"));
    return local.isEmpty()
        ? new StoredFile(location, size, modified, 0, "")
        : new StoredFile(
            location,
            size,
            modified,
            (Long) Files.getAttribute(local.get(), "unix:ino"),
            ending(location, size));
  }

  private static String ending(Location location, long end) throws IOException {
    try (FSDataInputStream in = location.open()) {
      int count = (int) Math.min(ENDING_BYTES, end);
      in.seek(end - count);
      String text = new String(in.readNBytes(count), StandardCharsets.ISO_8859_1);
      return text.endsWith("\n") ? text : "";
    }
  }

  public StoredFile labelled(String label) {
    return new StoredFile(location.labelled(label), size, modified, inode, ending);
  }

  /** Fails unless the file still has the bytes that it had. */
  public void checkUnchanged() throws IOException {
    StoredFile now = location.stat();
    boolean appended =
        now.size > size && !ending.isEmpty() && ending.equals(ending(location, size));
    if (now.inode != inode || !(appended || (now.size == size && now.modified == modified))) {
      throw new IOException("it changed while it was being read\n  run again once it is complete");
    }
  }

  public FSDataInputStream open() throws IOException {
    FSDataInputStream in = location.open();
    try {
      checkUnchanged();
      return in;
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  public String label() {
    return location.label();
  }

  /** The bytes from {@code start} up to {@code end}. It fails if the file has become shorter. */
  public InputStream read(long start, long end) throws IOException {
    FSDataInputStream file = open();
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

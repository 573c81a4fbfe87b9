package dev.tenon.jobs.file.format;

import dev.tenon.schemas.UserException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** Lists and reads a zip archive where it lies, within limits on what it may expand to. */
public final class Zip {
  private static final int DIRECTORY_BYTES = 4 << 20;

  /** An archive may expand to this, or to {@link #RATIO} times its size. */
  private static final long ALWAYS_BYTES = 128 << 20;

  private static final int RATIO = 200;

  private Zip() {}

  /**
   * One file in an archive.
   *
   * @param offset where its header is
   * @param size its bytes once unpacked
   */
  public record Entry(String name, long offset, long size, long checksum) implements Serializable {
    /** Its bytes. Reading fails as soon as they differ from what the archive's directory said. */
    public InputStream open(StoredFile archive) throws IOException {
      ZipArchiveInputStream in =
          new ZipArchiveInputStream(
              new BufferedInputStream(archive.read(offset, archive.size()), 64 << 10),
              null,
              true,
              true);
      try {
        if (in.getNextEntry() == null) {
          throw damaged();
        }
      } catch (IOException e) {
        in.close();
        throw e;
      }
      return new CheckedInputStream(in, new CRC32()) {
        private long left = size;

        @Override
        public int read(byte[] target, int start, int length) throws IOException {
          int count = super.read(target, start, length);
          left -= Math.max(0, count);
          if (left < 0 || (count < 0 && getChecksum().getValue() != checksum)) {
            throw damaged();
          }
          return count;
        }
      };
    }

    private static IOException damaged() {
      return new IOException("it is damaged: its content does not match the zip's directory");
    }
  }

  /** The files of an archive, by name. One that would expand past the limit is refused. */
  public static List<Entry> entries(StoredFile file) throws IOException {
    List<Entry> entries = new ArrayList<>();
    double bytes = 0;
    try (Directory channel = new Directory(file);
        ZipFile zip = directory(channel)) {
      for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
        if (!zip.canReadEntryData(entry)) {
          throw new IOException("it is encrypted, or packed in a way that is not supported");
        }
        if (!entry.isDirectory()) {
          entries.add(
              new Entry(
                  entry.getName(), entry.getLocalHeaderOffset(), entry.getSize(), entry.getCrc()));
          bytes += (double) entry.getSize();
        }
      }
    }
    if (bytes > Math.max(ALWAYS_BYTES, RATIO * file.size())) {
      throw new UserException(
              String.format(
                  Locale.ROOT,
                  "%s would expand to %,.0f MiB; the limit is %d MiB or %d times its size",
                  file.label(),
                  bytes / (1 << 20),
                  ALWAYS_BYTES >> 20,
                  RATIO))
          .hint("if that is right, unpack it or save it as CSV");
    }
    entries.sort(Comparator.comparing(entry -> entry.name.replace('/', '\0')));
    return entries;
  }

  private static ZipFile directory(Directory channel) throws IOException {
    try {
      return ZipFile.builder().setSeekableByteChannel(channel).setIgnoreLocalFileHeader(true).get();
    } catch (IOException e) {
      throw new IOException(
          "it does not end in a zip's directory; it is cut short, damaged, or in another format",
          e);
    }
  }

  /** The library keeps the whole directory in memory, so it is given only so much of one. */
  private static final class Directory extends StoredChannel {
    private final String label;
    private long left = DIRECTORY_BYTES;

    Directory(StoredFile file) throws IOException {
      super(file);
      this.label = file.label();
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
      left -= target.remaining();
      if (left < 0) {
        throw new UserException(
                "%s has too many files: their list is longer than the limit of %d MiB"
                    .formatted(label, DIRECTORY_BYTES >> 20))
            .hint("unpack it");
      }
      return super.read(target);
    }
  }
}

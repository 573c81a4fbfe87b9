package dev.tenon.jobs.file.format;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.tenon.jobs.file.options.Compression;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.Serializable;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.XZInputStream;

/**
 * What lies between a file's bytes and its text.
 *
 * @param entry the part of a zip that holds the text
 */
public record TextContainer(Zip.@Nullable Entry entry, Compression compression)
    implements Serializable {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int USUAL_RATIO = 4;

  /** Enough for every preset of xz, and the default of Zstandard's decoder. */
  private static final int WINDOW_KIB = 128 << 10;

  /** Whether the text is the file's own bytes. */
  public boolean isPlain() {
    return entry == null && compression == Compression.NONE;
  }

  public long estimatedBytes(StoredFile file) {
    return packedBytes(file) * (compression == Compression.NONE ? 1 : USUAL_RATIO);
  }

  public InputStream unpack(StoredFile file) throws IOException {
    InputStream in =
        new BufferedInputStream(
            entry == null ? file.read(0, file.size()) : entry.open(file), BUFFER_BYTES);
    try {
      return switch (compression) {
        case NONE -> in;
        // The JDK's gzip stream takes a damaged later member for the end of the file.
        case GZIP -> new GzipCompressorInputStream(in, true);
        case ZSTANDARD -> new ZstdInputStreamNoFinalizer(lastByteApart(in, packedBytes(file)));
        case BZIP2 -> new BZip2CompressorInputStream(in, true);
        case XZ -> new XZInputStream(in, WINDOW_KIB);
        case ZIP -> throw new IOException("a zip inside a zip is not supported");
      };
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  private long packedBytes(StoredFile file) {
    return entry == null ? file.size() : entry.size();
  }

  /** The decoder misses that a frame is cut short if one read gave it that and the frame before. */
  private static InputStream lastByteApart(InputStream in, long size) throws IOException {
    return new SequenceInputStream(
        BoundedInputStream.builder()
            .setInputStream(in)
            .setMaxCount(size - 1)
            .setPropagateClose(false)
            .get(),
        in);
  }
}

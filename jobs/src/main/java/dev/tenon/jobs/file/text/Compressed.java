package dev.tenon.jobs.file.text;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.options.Compression;
import dev.tenon.operators.batch.block.Block;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Packs each block as a gzip member or Zstandard frame of its own, so that tasks compress side by
 * side. Several in a row are one file.
 */
public record Compressed(Encoding.Sequential text, Compression compression)
    implements Encoding.Sequential {
  @Override
  public byte[] header() throws IOException {
    return member(text.header());
  }

  @Override
  public Encoding.Writer blocks(OutputStream out) throws IOException {
    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    Encoding.Writer encoder = text.blocks(plain);
    return new Encoding.Writer() {
      @Override
      public void write(Block block) throws IOException {
        encoder.write(block);
        out.write(member(plain.toByteArray()));
        plain.reset();
      }

      @Override
      public void close() throws IOException {
        out.close();
      }
    };
  }

  public static boolean supports(Compression compression) {
    return compression == Compression.GZIP || compression == Compression.ZSTANDARD;
  }

  private byte[] member(byte[] plain) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out =
        compression == Compression.GZIP
            ? new GZIPOutputStream(packed, 8192)
            : new ZstdOutputStreamNoFinalizer(packed).setChecksum(true)) {
      out.write(plain);
    }
    return packed.toByteArray();
  }
}

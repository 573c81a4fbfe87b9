package dev.tenon.jobs.file.text;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.operators.batch.RowBlock;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Packs each block as a gzip member of its own, so that tasks compress side by side. Members in a
 * row are one gzip file.
 */
public record Gzipped(Encoding.Sequential text) implements Encoding.Sequential {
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
      public void write(RowBlock block) throws IOException {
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

  private static byte[] member(byte[] plain) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(packed, 8192)) {
      gzip.write(plain);
    }
    return packed.toByteArray();
  }
}

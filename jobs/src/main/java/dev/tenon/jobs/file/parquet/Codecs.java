package dev.tenon.jobs.file.parquet;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4Factory;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.io.ParquetDecodingException;
import org.brotli.dec.BrotliInputStream;
import org.xerial.snappy.Snappy;

/** Unpacks pages, each codec with its own library. */
final class Codecs {
  private static final int HADOOP_FRAME_HEAD = 2 * Integer.BYTES;

  private Codecs() {}

  /** Fills what remains of the target, no more and no less, from what remains of the source. */
  static void decompress(CompressionCodec codec, ByteBuffer source, ByteBuffer target) {
    int from = source.arrayOffset() + source.position();
    byte[] packed = source.array();
    int length = source.remaining();
    int to = target.arrayOffset() + target.position();
    byte[] plain = target.array();
    int size = target.remaining();
    try {
      long made =
          switch (codec) {
            case UNCOMPRESSED -> {
              target.put(source);
              yield length;
            }
            // Snappy's native code writes as much as the data says.
            case SNAPPY ->
                Snappy.uncompressedLength(packed, from, length) == size
                    ? Snappy.uncompress(packed, from, length, plain, to)
                    : -1;
            case ZSTD -> Zstd.decompressByteArray(plain, to, size, packed, from, length);
            case GZIP ->
                drain(
                    new GZIPInputStream(new ByteArrayInputStream(packed, from, length), 1 << 15),
                    target);
            case BROTLI ->
                drain(
                    new BrotliInputStream(new ByteArrayInputStream(packed, from, length)), target);
            case LZ4_RAW -> lz4(source, length, target);
            case LZ4 ->
                isFramed(source.slice(), size)
                    ? lz4Frames(source, target)
                    : lz4(source, length, target);
            case LZO -> throw new IllegalArgumentException("LZO is refused when a file is opened");
          };
      if (made != size) {
        throw new ParquetDecodingException("a page does not have the size in its header");
      }
    } catch (IOException e) {
      throw new ParquetDecodingException("a page cannot be unpacked", e);
    }
  }

  private static int drain(InputStream in, ByteBuffer target) throws IOException {
    try (in) {
      int to = target.arrayOffset() + target.position();
      int count = in.readNBytes(target.array(), to, target.remaining());
      return in.read() < 0 ? count : -1;
    }
  }

  /**
   * Under the older name LZ4, some writers put Hadoop's sizes before each block and some do not.
   */
  private static boolean isFramed(ByteBuffer page, int size) {
    long total = 0;
    long at = 0;
    while (at + HADOOP_FRAME_HEAD <= page.limit()) {
      total += Integer.toUnsignedLong(page.getInt((int) at));
      at += HADOOP_FRAME_HEAD + Integer.toUnsignedLong(page.getInt((int) at + Integer.BYTES));
    }
    return at == page.limit() && total == size;
  }

  private static int lz4Frames(ByteBuffer source, ByteBuffer target) {
    int made = 0;
    while (source.hasRemaining()) {
      source.position(source.position() + Integer.BYTES);
      made += lz4(source, source.getInt(), target);
    }
    return made;
  }

  private static int lz4(ByteBuffer source, int length, ByteBuffer target) {
    int from = source.arrayOffset() + source.position();
    int to = target.arrayOffset() + target.position();
    int made =
        LZ4Factory.fastestInstance()
            .safeDecompressor()
            .decompress(source.array(), from, length, target.array(), to, target.remaining());
    source.position(source.position() + length);
    target.position(target.position() + made);
    return made;
  }
}

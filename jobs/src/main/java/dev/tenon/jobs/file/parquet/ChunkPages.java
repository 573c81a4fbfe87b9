package dev.tenon.jobs.file.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/** The pages of one column in one row group. Only the current one is in memory. */
final class ChunkPages {
  /** A page's array goes on for this long, so that any value can be fetched as a long. */
  static final int PADDING = Long.BYTES;

  /** Up to this size a page is believed, even if its chunk claims to be smaller. */
  private static final int BELIEVED_BYTES = 64 << 20;

  private final ColumnMetaData chunk;
  private final ReadAhead in;
  private @Nullable PageHeader header;

  ChunkPages(ReadAhead.Shared file, ColumnChunk column) throws IOException {
    if (column.isSetCrypto_metadata()) {
      throw Footer.encrypted();
    }
    chunk = column.getMeta_data();
    in = new ReadAhead(file, start(chunk), start(chunk) + chunk.getTotal_compressed_size());
  }

  /** Where a chunk's first page is. Writers give 0, or leave it out, for no dictionary page. */
  static long start(ColumnMetaData chunk) {
    long dictionary = chunk.getDictionary_page_offset();
    long data = chunk.getData_page_offset();
    return dictionary > 0 && (dictionary < data || data == 0) ? dictionary : data;
  }

  long valueCount() {
    return chunk.getNum_values();
  }

  /**
   * The header of the next page of data or of a dictionary, which stays the next until it is read
   * or skipped.
   */
  PageHeader peek() {
    while (header == null) {
      PageHeader next;
      try {
        next = Util.readPageHeader(in);
      } catch (IOException e) {
        throw new ParquetDecodingException("a page has no header", e);
      }
      int size = next.getUncompressed_page_size();
      if (next.getCompressed_page_size() < 0
          || size < 0
          || size > Math.max(BELIEVED_BYTES, chunk.getTotal_uncompressed_size())) {
        throw new ParquetDecodingException("a page has an impossible size");
      }
      header = next;
      if (next.getType() == PageType.INDEX_PAGE) {
        skip();
      }
    }
    return header;
  }

  /** How many values a page of data has, nulls included. */
  static int valueCount(PageHeader page) {
    return page.getType() == PageType.DATA_PAGE
        ? page.getData_page_header().getNum_values()
        : page.getData_page_header_v2().getNum_values();
  }

  void skip() {
    in.pass(peek().getCompressed_page_size());
    header = null;
  }

  /** The next page's levels and values, unpacked into the spare array if that is long enough. */
  byte[] read(byte[] spare) throws IOException {
    PageHeader page = peek();
    header = null;
    ByteBuffer source = in.take(page.getCompressed_page_size());
    if (page.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(source.duplicate());
      if ((int) crc.getValue() != page.getCrc()) {
        throw new ParquetDecodingException("a page does not match its checksum");
      }
    }
    int size = page.getUncompressed_page_size();
    byte[] bytes = spare.length - PADDING >= size ? spare : new byte[size + PADDING];
    CompressionCodec codec = chunk.getCodec();
    int levels = 0;
    if (page.getType() == PageType.DATA_PAGE_V2) {
      DataPageHeaderV2 second = page.getData_page_header_v2();
      levels =
          second.getRepetition_levels_byte_length() + second.getDefinition_levels_byte_length();
      source.get(bytes, 0, levels);
      codec = second.isIs_compressed() ? codec : CompressionCodec.UNCOMPRESSED;
    }
    if (size != levels) {
      Codecs.decompress(codec, source, ByteBuffer.wrap(bytes, levels, size - levels));
    }
    return bytes;
  }
}

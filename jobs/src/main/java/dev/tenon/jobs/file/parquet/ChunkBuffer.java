package dev.tenon.jobs.file.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** The compressed pages of one leaf column, which wait until their row group is whole. */
final class ChunkBuffer {
  private final ColumnDescriptor column;
  private final List<byte[]> parts = new ArrayList<>();
  private final Set<Encoding> encodings = EnumSet.of(Encoding.RLE);
  private long values;
  private long size;
  private long uncompressedSize;
  private long dictionarySize;
  private @Nullable Statistics statistics;

  ChunkBuffer(ColumnDescriptor column) {
    this.column = column;
  }

  /** Takes the builder's page, which has so many values, nulls included. */
  void addData(PageBuilder page, int count, Encoding encoding) throws IOException {
    add(
        parts.size(),
        page,
        new PageHeader()
            .setType(PageType.DATA_PAGE)
            .setData_page_header(new DataPageHeader(count, encoding, Encoding.RLE, Encoding.RLE)));
    encodings.add(encoding);
    values += count;
  }

  /** Takes the builder's page, and puts it in front. */
  void addDictionary(PageBuilder page, int count) throws IOException {
    long before = size;
    add(
        0,
        page,
        new PageHeader()
            .setType(PageType.DICTIONARY_PAGE)
            .setDictionary_page_header(new DictionaryPageHeader(count, Encoding.PLAIN_DICTIONARY)));
    dictionarySize = size - before;
  }

  private void add(int index, PageBuilder page, PageHeader header) throws IOException {
    header.setUncompressed_page_size(page.size());
    byte[] body = page.compress();
    CRC32 crc = new CRC32();
    crc.update(body);
    ByteArrayOutputStream head = new ByteArrayOutputStream();
    Util.writePageHeader(
        header.setCompressed_page_size(body.length).setCrc((int) crc.getValue()), head);
    parts.addAll(index, List.of(head.toByteArray(), body));
    size += head.size() + body.length;
    uncompressedSize += head.size() + header.getUncompressed_page_size();
  }

  void describe(Statistics whole) {
    statistics = whole;
  }

  long size() {
    return size;
  }

  /** Writes the pages, at an offset of their file, and returns their entry in its footer. */
  ColumnChunk writeTo(OutputStream out, long offset) throws IOException {
    for (byte[] part : parts) {
      out.write(part);
    }
    PrimitiveType.PrimitiveTypeName type = column.getPrimitiveType().getPrimitiveTypeName();
    ColumnMetaData chunk =
        new ColumnMetaData(
            type == PrimitiveType.PrimitiveTypeName.BINARY
                ? Type.BYTE_ARRAY
                : Type.valueOf(type.name()),
            List.copyOf(encodings),
            List.of(column.getPath()),
            CompressionCodec.SNAPPY,
            values,
            uncompressedSize,
            size,
            offset + dictionarySize);
    if (dictionarySize > 0) {
      chunk.setDictionary_page_offset(offset);
    }
    return new ColumnChunk(0).setMeta_data(chunk.setStatistics(statistics));
  }
}

package dev.tenon.jobs.file.parquet;

import static dev.tenon.jobs.file.parquet.Footer.CONVERTER;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** A chunk's pages in the form that Parquet's library reads. */
record LibraryPages(ChunkPages pages) implements PageReader {
  @Override
  public long getTotalValueCount() {
    return pages.valueCount();
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    PageHeader page = pages.peek();
    if (page.getType() != PageType.DICTIONARY_PAGE) {
      return null;
    }
    DictionaryPageHeader header = page.getDictionary_page_header();
    PageValues.Dictionary.checkSize(page.getUncompressed_page_size(), header.getNum_values());
    return new DictionaryPage(
        BytesInput.from(read(), 0, page.getUncompressed_page_size()),
        header.getNum_values(),
        CONVERTER.getEncoding(header.getEncoding()));
  }

  @Override
  public DataPage readPage() {
    while (ChunkPages.valueCount(pages.peek()) == 0) {
      pages.skip();
    }
    PageHeader page = pages.peek();
    int size = page.getUncompressed_page_size();
    byte[] bytes = read();
    if (page.getType() == PageType.DATA_PAGE) {
      DataPageHeader header = page.getData_page_header();
      return new DataPageV1(
          BytesInput.from(bytes, 0, size),
          header.getNum_values(),
          size,
          null,
          CONVERTER.getEncoding(header.getRepetition_level_encoding()),
          CONVERTER.getEncoding(header.getDefinition_level_encoding()),
          CONVERTER.getEncoding(header.getEncoding()));
    }
    DataPageHeaderV2 header = page.getData_page_header_v2();
    int repetition = header.getRepetition_levels_byte_length();
    int levels = repetition + header.getDefinition_levels_byte_length();
    return DataPageV2.uncompressed(
        header.getNum_rows(),
        header.getNum_nulls(),
        header.getNum_values(),
        BytesInput.from(bytes, 0, repetition),
        BytesInput.from(bytes, repetition, levels - repetition),
        CONVERTER.getEncoding(header.getEncoding()),
        BytesInput.from(bytes, levels, size - levels),
        null);
  }

  private byte[] read() {
    try {
      return pages.read(new byte[0]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

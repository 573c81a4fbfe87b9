package dev.tenon.jobs.file.parquet;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.statistics.geospatial.GeospatialStatistics;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.ColumnOrder;
import org.apache.parquet.schema.MessageType;

/** Writes any column, a value at a time, with Parquet's library. */
final class GeneralEncoder implements ColumnEncoder {
  private static final ParquetProperties PROPERTIES =
      ParquetProperties.builder()
          .withMinRowCountForPageSizeCheck(1)
          .withSizeStatisticsEnabled(false)
          .build();

  private final WrittenColumn column;
  private final Map<ColumnDescriptor, Pages> leaves = new LinkedHashMap<>();
  private final ColumnWriteStore store;
  private final RecordConsumer records;

  GeneralEncoder(WrittenColumn column, PageBuilder page) {
    this.column = column;
    MessageType alone = new MessageType("row", column.field().type());
    alone
        .getColumns()
        .forEach(
            leaf ->
                leaves.put(
                    leaf,
                    new Pages(
                        page,
                        new ChunkBuffer(leaf),
                        Statistics.createStats(leaf.getPrimitiveType()))));
    store = PROPERTIES.newColumnWriteStore(alone, leaf -> requireNonNull(leaves.get(leaf)));
    records = new ColumnIOFactory().getColumnIO(alone).getRecordWriter(store);
  }

  @Override
  public void write(ColumnVector vector, int count) {
    for (int row = 0; row < count; row++) {
      Object value = column.value(vector, row);
      records.startMessage();
      try {
        column.field().write(records, 0, value);
      } catch (UserException e) {
        throw column.refusal(e);
      }
      records.endMessage();
    }
  }

  @Override
  public long bufferedBytes() {
    return store.getBufferedSize();
  }

  @Override
  public List<ChunkBuffer> finish() {
    records.flush();
    store.close();
    leaves.values().forEach(Pages::describe);
    return leaves.values().stream().map(Pages::chunk).toList();
  }

  /** Takes the library's pages. It calls only one of its many ways to give a page. */
  private record Pages(PageBuilder page, ChunkBuffer chunk, Statistics<?> statistics)
      implements PageWriter {
    @Override
    public void writePage(
        BytesInput bytes,
        int values,
        int rows,
        Statistics<?> ofPage,
        SizeStatistics sizes,
        GeospatialStatistics shapes,
        Encoding repetition,
        Encoding definition,
        Encoding encoding)
        throws IOException {
      statistics.mergeStatistics(ofPage);
      chunk.addData(filled(bytes), values, Footer.CONVERTER.getEncoding(encoding));
    }

    @Override
    public void writeDictionaryPage(DictionaryPage dictionary) throws IOException {
      chunk.addDictionary(filled(dictionary.getBytes()), dictionary.getDictionarySize());
    }

    /** An interval has no order, and DuckDB fails on bounds for one. */
    void describe() {
      chunk.describe(
          statistics.type().columnOrder().equals(ColumnOrder.undefined())
              ? new org.apache.parquet.format.Statistics().setNull_count(statistics.getNumNulls())
              : ParquetMetadataConverter.toParquetStatistics(statistics));
    }

    private PageBuilder filled(BytesInput bytes) throws IOException {
      byte[] whole = bytes.toInputStream().readAllBytes();
      page.add(whole, whole.length);
      return page;
    }

    @Override
    public long getMemSize() {
      return chunk.size();
    }

    @Override
    public long allocatedSize() {
      return chunk.size();
    }

    @Override
    public String memUsageString(String prefix) {
      return prefix + chunk.size();
    }

    @Override
    @SuppressWarnings("deprecation")
    public void writePage(
        BytesInput bytes,
        int values,
        Statistics<?> ofPage,
        Encoding repetition,
        Encoding definition,
        Encoding encoding) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void writePage(
        BytesInput bytes,
        int values,
        int rows,
        Statistics<?> ofPage,
        Encoding repetition,
        Encoding definition,
        Encoding encoding) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void writePageV2(
        int rows,
        int nulls,
        int values,
        BytesInput repetition,
        BytesInput definition,
        Encoding encoding,
        BytesInput data,
        Statistics<?> ofPage) {
      throw new UnsupportedOperationException();
    }
  }
}

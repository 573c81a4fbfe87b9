package dev.tenon.jobs.file.parquet;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Writes Parquet with Snappy. Files are joined by copying their row groups. */
record ParquetEncoding(TableSchema table) implements Encoding.Container {
  private static final long LARGEST_GROUP_BYTES = 32 << 20;
  private static final int LARGEST_GROUP_ROWS = 1 << 20;

  @Override
  public Encoding.Writer open(OutputStream out) throws IOException {
    // Every core may hold a row group, and several times its size while it builds one.
    Runtime runtime = Runtime.getRuntime();
    long groupBytes =
        Math.min(LARGEST_GROUP_BYTES, runtime.maxMemory() / 16 / runtime.availableProcessors());
    ParquetWriter<RowData> writer =
        new Builder(out, new RowWriteSupport(table))
            .withConf(new PlainParquetConfiguration())
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .withRowGroupSize(groupBytes)
            .withRowGroupRowCountLimit(LARGEST_GROUP_ROWS)
            .withMinRowCountForPageSizeCheck(1)
            .build();
    return new Encoding.Writer() {
      @Override
      public void write(RowBlock block) throws IOException {
        for (RowBlock.Cursor rows = block.cursor(table.width()); rows.next(); ) {
          writer.write(rows.row());
        }
      }

      @Override
      public void close() throws IOException {
        try (out) {
          writer.close();
        }
      }
    };
  }

  @Override
  public void join(List<StoredFile> files, OutputStream out) throws IOException {
    try (ParquetFileWriter writer =
        new ParquetFileWriter(
            new ParquetFiles.Output(out),
            new RowWriteSupport(table).schema(),
            ParquetFileWriter.Mode.CREATE,
            LARGEST_GROUP_BYTES,
            0,
            null,
            ParquetProperties.builder().build())) {
      writer.start();
      long rows = 0;
      for (StoredFile file : files) {
        try (ParquetFileReader reader = ParquetFiles.open(file)) {
          reader.appendTo(writer);
          rows += reader.getRecordCount();
        }
      }
      writer.end(PandasMetadata.of(table, rows));
    }
  }

  private static final class Builder extends ParquetWriter.Builder<RowData, Builder> {
    private final RowWriteSupport rows;

    Builder(OutputStream out, RowWriteSupport rows) {
      super(new ParquetFiles.Output(out));
      this.rows = rows;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    protected WriteSupport<RowData> getWriteSupport(ParquetConfiguration configuration) {
      return rows;
    }

    @Override
    @SuppressWarnings("deprecation") // Still abstract, though never called.
    protected WriteSupport<RowData> getWriteSupport(Configuration configuration) {
      return rows;
    }
  }
}

package dev.tenon.jobs.file.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;

/** Writes Parquet with Snappy. Files are joined by copying their row groups. */
record ParquetEncoding(TableSchema table) implements Encoding.Container {
  private static final int COPY_BYTES = 1 << 16;

  @Override
  public Encoding.Writer open(OutputStream out) throws IOException {
    out.write(Footer.MAGIC.getBytes(US_ASCII));
    return new RowGroupWriter(table, out);
  }

  @Override
  public void join(List<StoredFile> files, OutputStream out) throws IOException {
    out.write(Footer.MAGIC.getBytes(US_ASCII));
    RowGroupList groups = new RowGroupList();
    byte[] buffer = new byte[COPY_BYTES];
    long shift = 0;
    long rows = 0;
    for (StoredFile file : files) {
      long length = 0;
      Footer footer = Footer.read(file);
      for (int number = 0; number < footer.groups().size(); number++) {
        RowGroup group = footer.group(number);
        rows += group.getNum_rows();
        groups.add(moved(group, shift));
        length += group.getTotal_compressed_size();
      }
      try (InputStream in = file.read(Footer.MAGIC.length(), Footer.MAGIC.length() + length)) {
        IOUtils.copyLarge(in, out, buffer);
      }
      // The next bytes can then reuse its room, on disk and in the page cache.
      file.location().delete();
      shift += length;
    }
    Footer.write(table, groups, rows, out);
  }

  private static RowGroup moved(RowGroup group, long shift) {
    for (ColumnChunk column : group.getColumns()) {
      ColumnMetaData chunk = column.getMeta_data();
      chunk.setData_page_offset(chunk.getData_page_offset() + shift);
      if (chunk.isSetDictionary_page_offset()) {
        chunk.setDictionary_page_offset(chunk.getDictionary_page_offset() + shift);
      }
    }
    return group.setFile_offset(group.getFile_offset() + shift);
  }
}

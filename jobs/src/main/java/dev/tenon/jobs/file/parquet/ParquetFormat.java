package dev.tenon.jobs.file.parquet;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;

/** Parquet, read and written a page at a time. Its library does the footer and nested values. */
public final class ParquetFormat implements Format {
  @Override
  public Part open(StoredFile file, Opening opening) throws IOException {
    return ParquetPart.open(file, opening.pieceBytes());
  }

  @Override
  public Encoding encoding(TableSchema table) {
    return new ParquetEncoding(table);
  }
}

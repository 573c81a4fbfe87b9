package dev.tenon.jobs.file.discover;

import dev.tenon.jobs.file.arrow.ArrowFormat;
import dev.tenon.jobs.file.avro.AvroFormat;
import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.file.parquet.ParquetFormat;
import dev.tenon.jobs.file.text.CsvFormat;
import dev.tenon.jobs.file.text.JsonLinesFormat;
import dev.tenon.jobs.file.workbook.WorkbookFormat;

/** Finds a format's code, which is loaded only once it is asked for. */
public final class Formats {
  /** For messages. */
  public static final String NAMES = "csv, tsv, jsonl, parquet, avro, arrow or xlsx";

  private Formats() {}

  public static Format of(FileFormat format) {
    return switch (format) {
      case CSV -> new CsvFormat(',');
      case TSV -> new CsvFormat('\t');
      case JSONL -> new JsonLinesFormat();
      case AVRO -> new AvroFormat();
      case PARQUET -> new ParquetFormat();
      case ARROW -> new ArrowFormat();
      case XLSX -> new WorkbookFormat();
    };
  }

  public static boolean isText(FileFormat format) {
    return switch (format) {
      case CSV, TSV, JSONL -> true;
      case PARQUET, AVRO, ARROW, XLSX -> false;
    };
  }
}

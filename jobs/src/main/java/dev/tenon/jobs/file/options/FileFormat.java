package dev.tenon.jobs.file.options;

/** The formats of files. */
public enum FileFormat {
  CSV,
  TSV,
  JSONL,
  PARQUET,
  AVRO,
  ARROW,
  XLSX
}

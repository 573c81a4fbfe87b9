package dev.tenon.jobs.pipeline;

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

package dev.tenon.jobs.kafka.format;

/**
 * How the key of the last record with a value was written, for a delete whose key could be Avro or
 * bare text. Checkpoints hold the ordinal.
 */
public enum KeyForm {
  STRUCTURED,
  TEXT,
  /** There has been no such record, and so there is no row to delete. */
  UNKNOWN
}

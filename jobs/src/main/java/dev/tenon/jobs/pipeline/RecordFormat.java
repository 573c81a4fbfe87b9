package dev.tenon.jobs.pipeline;

/** The formats of Kafka records. */
public enum RecordFormat {
  JSON,
  AVRO,
  CONFLUENT_AVRO,
  DEBEZIUM_JSON
}

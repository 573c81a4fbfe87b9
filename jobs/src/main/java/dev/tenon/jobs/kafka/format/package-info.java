/**
 * What the bytes of Kafka records mean: JSON, Avro with or without a registry, and Debezium's
 * change events.
 */
@NullMarked
package dev.tenon.jobs.kafka.format;

import org.jspecify.annotations.NullMarked;

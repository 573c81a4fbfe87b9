/** A view from Kafka to Kafka, exactly-once, beside the foreign-key join of Kafka Streams. */
@NullMarked
package dev.tenon.benchmarks.kafka;

import org.jspecify.annotations.NullMarked;

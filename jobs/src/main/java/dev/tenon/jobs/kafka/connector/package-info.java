/** Kafka as the planners see it. */
@NullMarked
package dev.tenon.jobs.kafka.connector;

import org.jspecify.annotations.NullMarked;

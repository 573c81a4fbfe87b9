/**
 * How the event time of partitions becomes watermarks: activity, silence, and what the subtasks
 * tell each other.
 */
@NullMarked
package dev.tenon.jobs.kafka.source.time;

import org.jspecify.annotations.NullMarked;

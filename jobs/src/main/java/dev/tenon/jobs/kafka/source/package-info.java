/**
 * A topic as a live table: its first load, the history that added steps need, and its event time.
 */
@NullMarked
package dev.tenon.jobs.kafka.source;

import org.jspecify.annotations.NullMarked;

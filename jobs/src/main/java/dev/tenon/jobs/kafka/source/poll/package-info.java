/**
 * Gets partitions' records from a subtask's own consumer or from the one that silent tables share.
 */
@NullMarked
package dev.tenon.jobs.kafka.source.poll;

import org.jspecify.annotations.NullMarked;

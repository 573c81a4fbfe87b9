package dev.tenon.jobs.status;

import org.jspecify.annotations.Nullable;

/**
 * What one subtask knows of a table: a partition, or else a count.
 *
 * @param what the name of the count
 */
record SubtaskReport(
    String table, PipelineStatus.@Nullable Partition partition, String what, long count) {}

package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.status.PartitionState;

/**
 * Where a partition stands, for metrics and the status.
 *
 * @param offset the next one to read
 * @param behind how many offsets a committed reader could read beyond that, when last fetched
 * @param time its watermark, or {@link Long#MIN_VALUE}
 */
record PartitionReport(int partition, long offset, long behind, long time, PartitionState flow) {}

package dev.tenon.jobs.status;

/** Whether steps wait for a partition, or for a table. Later constants prevail in a table. */
public enum PartitionState {
  /** It has been silent, and holds nobody back. */
  IDLE,
  ACTIVE,
  /** It was busy and has stopped while others went on. Steps wait for it. */
  STALLED
}

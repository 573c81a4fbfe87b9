package dev.tenon.jobs.status;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One report of a live job, which is the JSON of a record in its status topic. Moments of the wall
 * clock are milliseconds from 1970, and counts are those since the job's tasks started.
 *
 * @param reported when the job wrote it
 * @param stopped whether it was the job's last before its tasks ended
 * @param checkpoint the last one completed since they started
 */
public record PipelineStatus(
    long reported,
    long started,
    boolean stopped,
    @Nullable Checkpoint checkpoint,
    List<Table> tables) {

  /** How often a job reports when nothing changes. */
  static final long HEARTBEAT_MILLIS = 5000;

  /** A checkpoint, and when it was complete. */
  public record Checkpoint(long id, long completed) {}

  /**
   * A table. One that a step makes has the time and flow of the topics behind it.
   *
   * @param topic null if it is not read from one
   * @param flow null if no topic is behind it
   * @param time how far its event time has come, in ISO 8601
   * @param rows how many it has read or made; null if its step does not count them
   * @param written the records sent to its outputs
   */
  public record Table(
      String name,
      @Nullable String topic,
      @Nullable PartitionState flow,
      @Nullable String time,
      @Nullable Long rows,
      long rowsPerSecond,
      long written,
      long rejects,
      List<Partition> partitions) {
    public long behind() {
      return partitions.stream().mapToLong(Partition::behind).sum();
    }

    Table with(List<Partition> others) {
      return new Table(name, topic, flow, time, rows, rowsPerSecond, written, rejects, others);
    }
  }

  /**
   * A partition of a table's topic.
   *
   * @param offset the next one to read
   * @param behind how many more offsets a committed reader can read
   * @param moved when the offset last moved
   */
  public record Partition(
      int partition,
      long offset,
      long behind,
      long moved,
      PartitionState flow,
      @Nullable String time) {
    Partition endingAt(long end) {
      return new Partition(partition, offset, Math.max(0, end - offset), moved, flow, time);
    }
  }

  /** False once the job has stopped, or has missed several reports, as after a kill. */
  @JsonIgnore
  public boolean isRunning() {
    return !stopped && System.currentTimeMillis() - reported < 3 * HEARTBEAT_MILLIS;
  }

  PipelineStatus with(List<Table> others) {
    return new PipelineStatus(reported, started, stopped, checkpoint, others);
  }
}

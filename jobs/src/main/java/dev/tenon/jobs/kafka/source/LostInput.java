package dev.tenon.jobs.kafka.source;

import dev.tenon.schemas.UserException;
import org.apache.kafka.common.TopicPartition;

/** What the user is told when records that a table needs are no longer in its topic. */
public final class LostInput {
  private static final String WAY_OUT =
      "to start again from what the topics hold now, run with --fresh --reset-outputs";

  private LostInput() {}

  public static UserException replaced(String table, String topic) {
    return new UserException(
            "cannot go on reading %s: topic %s was deleted, so the stored offsets mean nothing"
                .formatted(table, topic))
        .hint(WAY_OUT);
  }

  /** The partition does not hold the next offset to read. */
  static UserException offset(String table, TopicPartition partition, long offset) {
    return new UserException(
            "cannot go on reading %s: topic %s, partition %d no longer holds offset %d"
                .formatted(table, partition.topic(), partition.partition(), offset))
        .hint("records were deleted before they were read; " + WAY_OUT);
  }
}

package dev.tenon.jobs.kafka.sink;

import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A transaction that a checkpoint has promised to commit.
 *
 * @param partition with {@code offset}, where its last record is
 * @param begun when its first record was sent, in milliseconds since 1970
 */
public record Transaction(
    String id, long producerId, short epoch, long records, int partition, long offset, long begun)
    implements Serializable {

  /** Names the gap that the loss of some transactions leaves in a topic. */
  public static String gap(String topic, List<Transaction> lost) {
    return "topic %s lacks %d records written from %s on (ending at %s): their transaction expired before it was committed"
        .formatted(
            topic,
            lost.stream().mapToLong(Transaction::records).sum(),
            Instant.ofEpochMilli(lost.stream().mapToLong(Transaction::begun).min().orElseThrow()),
            lost.stream()
                .map(t -> "partition %d, offset %d".formatted(t.partition, t.offset))
                .collect(Collectors.joining("; ")));
  }
}

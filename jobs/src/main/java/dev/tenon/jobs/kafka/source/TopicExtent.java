package dev.tenon.jobs.kafka.source;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.TimeText;
import dev.tenon.schemas.text.WrittenTime;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What a topic held when a job was submitted.
 *
 * @param id null if the topic did not exist
 * @param firsts for each partition, the offset at which a new table begins
 * @param ends for each partition, the offset up to which a committed reader could read
 */
public record TopicExtent(@Nullable String id, List<Long> firsts, List<Long> ends)
    implements Serializable {
  public static final TopicExtent MISSING = new TopicExtent(null, List.of(), List.of());

  /**
   * Asks the brokers.
   *
   * @param start "earliest", "latest" or a time, which counts as UTC unless it has a zone or {@code
   *     zone} gives one; null for earliest
   */
  public static TopicExtent of(
      TopicAdmin topics, String topic, @Nullable String start, @Nullable ZoneId zone) {
    if (!topics.exists(topic)) {
      return MISSING;
    }
    List<TopicPartition> partitions = topics.partitions(topic);
    Map<TopicPartition, Long> firsts =
        switch (start == null ? "earliest" : start) {
          case "earliest" -> topics.earliest(partitions);
          case "latest" -> topics.committedEnds(partitions);
          default -> topics.from(partitions, epochMillis(requireNonNull(start), zone));
        };
    return new TopicExtent(
        topics.id(topic), byPartition(firsts), byPartition(topics.committedEnds(partitions)));
  }

  /** The same extent with other ends. */
  public TopicExtent endingAt(Map<TopicPartition, Long> offsets) {
    return new TopicExtent(id, firsts, byPartition(offsets));
  }

  /** The same extent for a table that began at some offsets, by partition. */
  public TopicExtent notBefore(List<Long> offsets) {
    return new TopicExtent(
        id,
        IntStream.range(0, firsts.size())
            .mapToObj(i -> Math.max(firsts.get(i), i < offsets.size() ? offsets.get(i) : 0))
            .toList(),
        ends);
  }

  /** A time that the user typed, as Kafka stamps records. */
  public static long epochMillis(String text, @Nullable ZoneId zone) {
    WrittenTime time = TimeText.literal(text);
    if (time.shape() == WrittenTime.Shape.CLOCK) {
      throw new UserException("the time " + UserException.quote(text) + " has no date");
    }
    boolean placed = zone == null || time.shape() == WrittenTime.Shape.ZONED;
    return (placed ? time.timestamp() : Times.placeIn(requireNonNull(zone), time.timestamp()))
        .getMillisecond();
  }

  private static List<Long> byPartition(Map<TopicPartition, Long> offsets) {
    return offsets.entrySet().stream()
        .sorted(Comparator.comparingInt(entry -> entry.getKey().partition()))
        .map(Map.Entry::getValue)
        .toList();
  }
}

package dev.tenon.schemas.spec;

import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows gathered into buckets of time, with one row of aggregates for each bucket and group: {@code
 * Resample.on("ts", "15min").by("ric").aggregate("vwap", "wmean(px, size)")}.
 *
 * @param closed the edge that belongs to a bucket
 * @param label the edge that a result row shows
 * @param origin the text of a time at which a bucket starts, or null for the epoch
 * @param offset moves every edge; may be negative
 * @param zone whose calendar cuts instants, and where a zoneless origin or column is when the other
 *     is zoned
 */
public record Resample(
    String on,
    BucketLength every,
    List<String> by,
    List<Aggregate> aggregates,
    Edge closed,
    Edge label,
    @Nullable String origin,
    Duration offset,
    @Nullable ZoneId zone)
    implements Serializable {

  /** One end of a bucket. */
  public enum Edge {
    LEFT,
    RIGHT
  }

  public Resample {
    by = List.copyOf(by);
    aggregates = List.copyOf(aggregates);
  }

  /** Buckets of a time column, with a length such as {@code 15min} or {@code 1mo}. */
  public static Resample on(String column, String every) {
    return new Resample(
        column,
        BucketLength.parse(every),
        List.of(),
        List.of(),
        Edge.LEFT,
        Edge.LEFT,
        null,
        Duration.ZERO,
        null);
  }

  public Resample every(BucketLength length) {
    return new Resample(on, length, by, aggregates, closed, label, origin, offset, zone);
  }

  public Resample by(String... columns) {
    return new Resample(
        on, every, List.of(columns), aggregates, closed, label, origin, offset, zone);
  }

  /** Adds a result column, with a call such as {@code sum(size)}. */
  public Resample aggregate(String name, String call) {
    List<Aggregate> more = Aggregate.parse(name, call).after(aggregates);
    return new Resample(on, every, by, more, closed, label, origin, offset, zone);
  }

  public Resample closed(Edge edge) {
    return new Resample(on, every, by, aggregates, edge, label, origin, offset, zone);
  }

  public Resample label(Edge edge) {
    return new Resample(on, every, by, aggregates, closed, edge, origin, offset, zone);
  }

  public Resample origin(String time) {
    return new Resample(on, every, by, aggregates, closed, label, time, offset, zone);
  }

  public Resample offset(Duration shift) {
    return new Resample(on, every, by, aggregates, closed, label, origin, shift, zone);
  }

  public Resample zone(ZoneId id) {
    return new Resample(on, every, by, aggregates, closed, label, origin, offset, id);
  }
}

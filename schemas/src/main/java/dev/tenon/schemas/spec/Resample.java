package dev.tenon.schemas.spec;

import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows gathered into buckets of time, with one row of aggregates for each bucket and group.
 *
 * @param closed the edge that belongs to a bucket
 * @param label the edge that a result row shows
 * @param origin the text of a time at which a bucket starts, or null for the epoch
 * @param offset moves every edge; may be negative
 * @param zone where a zoneless origin or column is, when the other is zoned
 */
public record Resample(
    String on,
    Duration every,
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
    if (every.isZero() || every.isNegative()) {
      throw new UserException("a bucket must be longer than zero");
    }
  }
}

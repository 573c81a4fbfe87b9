package dev.tenon.schemas.spec;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One row of aggregates for each group: {@code Group.by("trader").aggregate("qty", "sum(qty)")} is
 * SQL's {@code SELECT trader, SUM(qty) AS qty ... GROUP BY trader}.
 *
 * @param time the column that orders rows for {@code first} and {@code last}; null for the table's
 * @param conflation for a live table, the least time between two updates of a group; zero for none
 */
public record Group(
    List<String> by, List<Aggregate> aggregates, @Nullable String time, Duration conflation)
    implements Serializable {

  public Group {
    by = List.copyOf(by);
    aggregates = List.copyOf(aggregates);
  }

  public static Group by(String first, String... more) {
    return new Group(
        Stream.concat(Stream.of(first), Stream.of(more)).toList(), List.of(), null, Duration.ZERO);
  }

  /** All rows as one group, for a table that ends. */
  public static Group all() {
    return new Group(List.of(), List.of(), null, Duration.ZERO);
  }

  /** Adds a result column, with a call such as {@code sum(size)}. */
  public Group aggregate(String name, String call) {
    return new Group(by, Aggregate.parse(name, call).after(aggregates), time, conflation);
  }

  public Group time(String column) {
    return new Group(by, aggregates, column, conflation);
  }

  public Group conflate(Duration interval) {
    return new Group(by, aggregates, time, interval);
  }
}

package dev.tenon.schemas.spec;

import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;

/**
 * A join of each left row to the right rows of its key with a time from {@code left + from} to
 * {@code left + to}, both included. Without aggregates it gives the pairs of
 *
 * <pre>
 * l LEFT JOIN r ON l.k = r.k AND r.t BETWEEN l.t + from AND l.t + to
 * </pre>
 *
 * and with them one row for each left row.
 *
 * @param prevailing see {@link #withPrevailing}
 */
public record Window(
    JoinColumns columns,
    Offset from,
    Offset to,
    List<Aggregate> aggregates,
    boolean prevailing,
    JoinKind how,
    String suffix)
    implements Serializable {
  /** The left row's own time, whether that is a time or a number. */
  public static final Offset NOW = Offset.parse("0");

  public Window {
    aggregates = List.copyOf(aggregates);
    boolean comparable =
        from.size().getClass() == to.size().getClass()
            || from.amount().signum() * to.amount().signum() <= 0;
    if (comparable && from.amount().compareTo(to.amount()) > 0) {
      throw new UserException("the window is empty: from, %s, is after to, %s".formatted(from, to))
          .hint("both count from the left row's time, so the last 5 s are from -5s to 0s");
    }
    if (!aggregates.isEmpty() && how != JoinKind.LEFT) {
      throw new UserException(
              "a window with aggregates gives one row for each left row, so it cannot be %s"
                  .formatted(Choices.spell(how)))
          .hint("to drop the empty windows, filter on a count(*)");
    }
    if (prevailing && aggregates.isEmpty()) {
      throw new UserException("prevailing is only for a window with aggregates");
    }
  }

  /** The pairs of a left join, on a column that both sides name alike, at the same time only. */
  public static Window on(String column) {
    return on(column, column);
  }

  public static Window on(String left, String right) {
    return on(List.of(left), List.of(right));
  }

  /** Each side's time is one column, or a date and a time of day. */
  public static Window on(List<String> left, List<String> right) {
    return new Window(
        JoinColumns.on(left, right),
        NOW,
        NOW,
        List.of(),
        false,
        JoinKind.LEFT,
        AsOf.DEFAULT_SUFFIX);
  }

  public Window by(String... names) {
    return by(List.of(names), List.of(names));
  }

  public Window by(List<String> left, List<String> right) {
    return new Window(columns.by(left, right), from, to, aggregates, prevailing, how, suffix);
  }

  public Window zone(ZoneId id) {
    return new Window(columns.in(id), from, to, aggregates, prevailing, how, suffix);
  }

  /** The window's two ends, from the left row's time. */
  public Window between(Duration start, Duration end) {
    return between(Offset.of(start), Offset.of(end));
  }

  public Window between(Offset start, Offset end) {
    return new Window(columns, start, end, aggregates, prevailing, how, suffix);
  }

  /** Adds a result column, such as {@code aggregate("vwap", "wmean(px, size)")}. */
  public Window aggregate(String name, String call) {
    List<Aggregate> more =
        Stream.concat(aggregates.stream(), Stream.of(Aggregate.parse(name, call))).toList();
    return new Window(columns, from, to, more, prevailing, how, suffix);
  }

  /**
   * Adds the last right row before the window to the aggregates, unless one is exactly at its
   * start. Call it after {@link #aggregate}.
   */
  public Window withPrevailing() {
    return new Window(columns, from, to, aggregates, true, how, suffix);
  }

  public Window how(JoinKind kind) {
    return new Window(columns, from, to, aggregates, prevailing, kind, suffix);
  }

  public Window suffix(String text) {
    return new Window(columns, from, to, aggregates, prevailing, how, text);
  }
}

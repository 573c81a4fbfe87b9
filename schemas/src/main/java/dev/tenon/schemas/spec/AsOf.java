package dev.tenon.schemas.spec;

import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A join of each left row to the right row of its key that is closest in time.
 *
 * <pre>
 * left t   right t   backward   forward   nearest
 *    9       10          -         10        10
 *   15       20         10         20        10
 * </pre>
 *
 * @param how {@link JoinKind#LEFT} or {@link JoinKind#INNER}
 * @param matchedTime the name of a last column that holds the right row's time, if one is wanted
 * @param horizons see {@link #horizons(Duration...)}; empty for one match at the left's own time
 * @param until see {@link #until(String)}
 * @param knownAt see {@link #knownAt(String)}
 * @param earlyKey see {@link #early}; empty if left rows wait for time to pass
 */
public record AsOf(
    JoinColumns columns,
    Direction direction,
    @Nullable Tolerance tolerance,
    boolean exactMatches,
    JoinKind how,
    @Nullable String matchedTime,
    String suffix,
    List<Offset> horizons,
    @Nullable String until,
    @Nullable String knownAt,
    List<String> earlyKey)
    implements Serializable {

  public static final String DEFAULT_SUFFIX = "_right";

  /** Where to look for the match. */
  public enum Direction {
    /** The last right row at or before the left time. */
    BACKWARD,
    /** The first right row at or after the left time. */
    FORWARD,
    /** The closer of those two, and the backward one on a tie. */
    NEAREST
  }

  public AsOf {
    horizons = List.copyOf(horizons);
    earlyKey = List.copyOf(earlyKey);
    if (how != JoinKind.LEFT && how != JoinKind.INNER) {
      throw new UserException("an as-of join is left or inner, not " + Choices.spell(how));
    }
    if (direction != Direction.BACKWARD && (until != null || knownAt != null)) {
      throw new UserException(
          "%s is only for a backward as-of join, not a %s one"
              .formatted(knownAt != null ? "known-at" : "until", Choices.spell(direction)));
    }
    if (horizons.size() > Limits.HORIZONS) {
      throw new UserException(
          "there are %d horizons; the limit is %d".formatted(horizons.size(), Limits.HORIZONS));
    }
    Set<BigDecimal> seen = new TreeSet<>();
    for (Offset horizon : horizons) {
      if (!seen.add(horizon.amount())) {
        throw new UserException("the horizon %s is given twice".formatted(horizon));
      }
    }
    if (matchedTime != null && columns.rightOn().size() > 1) {
      throw new UserException("matched-time needs the right's time in one column, not two")
          .hint("give the right's date and time other names than the left's, and they are kept");
    }
  }

  /** A backward left join on a column that both sides name alike. */
  public static AsOf on(String column) {
    return on(column, column);
  }

  public static AsOf on(String left, String right) {
    return on(List.of(left), List.of(right));
  }

  /** Each side's time is one column, or a date and a time of day. */
  public static AsOf on(List<String> left, List<String> right) {
    return new AsOf(
        JoinColumns.on(left, right),
        Direction.BACKWARD,
        null,
        true,
        JoinKind.LEFT,
        null,
        DEFAULT_SUFFIX,
        List.of(),
        null,
        null,
        List.of());
  }

  public AsOf by(String... names) {
    return by(List.of(names), List.of(names));
  }

  public AsOf by(List<String> left, List<String> right) {
    return with(draft -> draft.columns = columns.by(left, right));
  }

  public AsOf direction(Direction where) {
    return with(draft -> draft.direction = where);
  }

  public AsOf backward() {
    return direction(Direction.BACKWARD);
  }

  public AsOf forward() {
    return direction(Direction.FORWARD);
  }

  public AsOf nearest() {
    return direction(Direction.NEAREST);
  }

  public AsOf tolerance(Duration duration) {
    return tolerance(new Tolerance.OfTime(duration));
  }

  public AsOf tolerance(Tolerance most) {
    return with(draft -> draft.tolerance = most);
  }

  /** Passes over right rows that have the left row's own time. */
  public AsOf withoutExactMatches() {
    return with(draft -> draft.exactMatches = false);
  }

  public AsOf how(JoinKind kind) {
    return with(draft -> draft.how = kind);
  }

  public AsOf matchedTime(String column) {
    return with(draft -> draft.matchedTime = column);
  }

  public AsOf suffix(String text) {
    return with(draft -> draft.suffix = text);
  }

  public AsOf zone(ZoneId id) {
    return with(draft -> draft.columns = columns.in(id));
  }

  /**
   * Finds one match for each offset from the left time. The right's columns come once for each, as
   * {@code bid_minus3s} or {@code bid_1min}.
   */
  public AsOf horizons(Duration... offsets) {
    return horizons(Stream.of(offsets).map(Offset::of).toList());
  }

  public AsOf horizons(List<Offset> offsets) {
    return with(draft -> draft.horizons = offsets);
  }

  /** The matched row holds up to, and not at, the time in this column. Null is an open end. */
  public AsOf until(String column) {
    return with(draft -> draft.until = column);
  }

  /**
   * A right row counts only from the time in this column. Of those that count, the latest wins,
   * then the latest known. In a stream, this column must be the right's event time.
   */
  public AsOf knownAt(String column) {
    return with(draft -> draft.knownAt = column);
  }

  /**
   * In a stream, sends each left row at once with the best match so far, and again if that changes.
   * The result is a changing table.
   *
   * @param key left columns that are unique
   */
  public AsOf early(String... key) {
    if (key.length == 0) {
      throw new UserException("an early as-of join needs the left's unique columns as its key");
    }
    return with(draft -> draft.earlyKey = List.of(key));
  }

  public boolean isEarly() {
    return !earlyKey.isEmpty();
  }

  private AsOf with(Consumer<Draft> change) {
    Draft draft = new Draft();
    change.accept(draft);
    return new AsOf(
        draft.columns,
        draft.direction,
        draft.tolerance,
        draft.exactMatches,
        draft.how,
        draft.matchedTime,
        draft.suffix,
        draft.horizons,
        draft.until,
        draft.knownAt,
        draft.earlyKey);
  }

  /** A copy that can be changed. */
  private final class Draft {
    JoinColumns columns = columns();
    Direction direction = direction();
    @Nullable Tolerance tolerance = tolerance();
    boolean exactMatches = exactMatches();
    JoinKind how = how();
    @Nullable String matchedTime = matchedTime();
    String suffix = suffix();
    List<Offset> horizons = horizons();
    @Nullable String until = until();
    @Nullable String knownAt = knownAt();
    List<String> earlyKey = earlyKey();
  }
}

package dev.tenon.operators.asof;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.series.BoundOffset;
import dev.tenon.operators.series.PointReader;
import dev.tenon.operators.series.TimeAxis;
import dev.tenon.schemas.spec.AsOf;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which right row a left row takes. A driver walks one key's rows in order of time, right rows
 * before left rows of the same time and otherwise in input order:
 *
 * <pre>
 * right row:  pass(carry, right)
 * left row:   behind = behind(carry, left)
 *             match(left, behind, looksAhead(left, behind) ? the next right row : null)
 * </pre>
 *
 * With {@code known-at}, a right row's place in that walk is the later of its two times. With
 * horizons, each shifted time is a left row of its own.
 *
 * @param <R> the driver's handle on a row of either side
 */
final class AsOfRules<R> {
  /** What the rules need to know of a row. */
  interface RowFacts<R> {
    /** The row's point on the {@link TimeAxis}, by its {@code on} column. */
    Object point(R row);

    /** Whether two rows have one place in the walk. */
    boolean haveSameTime(R one, R other);

    /** Another point that a right row has. */
    @Nullable Object read(PointReader column, R right);

    /** Whether a right row is a delete, which ends the version before it and matches nothing. */
    default boolean isDelete(R row) {
      return false;
    }
  }

  /** All that matters of the right rows passed so far. */
  static final class Carry<R> {
    private @Nullable R newest;
    private @Nullable R earlier;

    /** The row that stands for the newest time. */
    @Nullable R newest() {
      return newest;
    }

    /** Without exact matches, the row that stands for the time before that. */
    @Nullable R earlier() {
      return earlier;
    }

    void set(@Nullable R newest, @Nullable R earlier) {
      this.newest = newest;
      this.earlier = earlier;
    }

    /** The rows that it has. */
    Stream<R> rows() {
      return Stream.concat(Stream.ofNullable(earlier), Stream.ofNullable(newest));
    }
  }

  private final AsOf.Direction direction;
  private final boolean exactMatches;
  private final @Nullable BoundOffset tolerance;
  private final @Nullable PointReader until;
  private final @Nullable PointReader knownAt;
  private final RowFacts<R> facts;

  AsOfRules(BoundAsOf join, RowFacts<R> facts) {
    this.direction = join.spec().direction();
    this.exactMatches = join.spec().exactMatches();
    this.tolerance = join.tolerance();
    this.until = join.until();
    this.knownAt = join.knownAt();
    this.facts = facts;
  }

  void pass(Carry<R> carry, R right) {
    R newest = carry.newest();
    if (direction == AsOf.Direction.FORWARD) {
      boolean keep = facts.isDelete(right) || (newest != null && haveSameTime(newest, right));
      carry.set(keep ? newest : right, null);
    } else if (newest != null && outranks(newest, right)) {
      R earlier = carry.earlier();
      if (!exactMatches
          && !haveSameTime(newest, right)
          && (earlier == null || !outranks(earlier, right))) {
        carry.set(newest, right);
      }
    } else if (exactMatches || newest == null) {
      carry.set(right, null);
    } else {
      carry.set(right, haveSameTime(newest, right) ? carry.earlier() : newest);
    }
  }

  /** With {@code known-at}, a row can come after a better one: a later one, or one known later. */
  private boolean outranks(R passed, R right) {
    if (knownAt == null || facts.isDelete(passed) || facts.isDelete(right)) {
      return false;
    }
    int order = TimeAxis.compare(facts.point(passed), facts.point(right));
    return order != 0
        ? order > 0
        : TimeAxis.compare(
                requireNonNull(facts.read(knownAt, passed)),
                requireNonNull(facts.read(knownAt, right)))
            > 0;
  }

  /**
   * In a backward join, passes a right row that may belong before some that were passed already.
   */
  void passLate(Carry<R> carry, R right, Comparator<R> order) {
    List<R> rows = Stream.concat(Stream.of(right), carry.rows()).sorted(order).toList();
    carry.set(null, null);
    rows.forEach(row -> pass(carry, row));
  }

  /** The best of the passed right rows for a left row, however far away. It may be a delete. */
  @Nullable R behind(Carry<R> carry, R left) {
    R newest = carry.newest();
    if (newest == null) {
      return null;
    }
    if (direction == AsOf.Direction.FORWARD) {
      return exactMatches && haveSameTime(newest, left) ? newest : null;
    }
    return !exactMatches && haveSameTime(newest, left) ? carry.earlier() : newest;
  }

  /** Whether a right row of a later time could be the match. */
  boolean looksAhead(R left, @Nullable R behind) {
    return direction != AsOf.Direction.BACKWARD
        && (behind == null || facts.isDelete(behind) || !haveSameTime(behind, left));
  }

  /** The match, given the first right row of a later time if one is wanted and known. */
  @Nullable R match(R left, @Nullable R behind, @Nullable R ahead) {
    R before = behind == null || facts.isDelete(behind) ? null : behind;
    if (ahead != null
        && (before == null
            || TimeAxis.isCloserToAfter(
                facts.point(before), facts.point(left), facts.point(ahead)))) {
      return isNear(left, ahead) ? ahead : null;
    }
    return before != null && isNear(before, left) && holdsFor(before, left) ? before : null;
  }

  private boolean isNear(R earlier, R later) {
    return tolerance == null
        || TimeAxis.compare(facts.point(later), tolerance.apply(facts.point(earlier))) <= 0;
  }

  private boolean holdsFor(R right, R left) {
    Object end = until == null ? null : facts.read(until, right);
    return end == null || TimeAxis.isOpenEnd(end) || TimeAxis.compare(facts.point(left), end) < 0;
  }

  private boolean haveSameTime(R one, R other) {
    return knownAt == null
        ? facts.haveSameTime(one, other)
        : TimeAxis.compare(facts.point(one), facts.point(other)) == 0;
  }
}

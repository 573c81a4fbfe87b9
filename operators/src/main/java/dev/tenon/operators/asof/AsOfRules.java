package dev.tenon.operators.asof;

import dev.tenon.schemas.spec.AsOf;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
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
 * @param <R> the driver's handle on a row of either side
 */
final class AsOfRules<R> {
  /** What the rules need to know of a row. */
  interface RowFacts<R> {
    /** The row's point on the {@link Axis}. */
    Object point(R row);

    boolean haveSameTime(R one, R other);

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

    /** Without exact matches, the last row of an earlier time. */
    @Nullable R earlier() {
      return earlier;
    }

    void set(@Nullable R newest, @Nullable R earlier) {
      this.newest = newest;
      this.earlier = earlier;
    }
  }

  private final AsOf.Direction direction;
  private final boolean exactMatches;
  private final Axis axis;
  private final RowFacts<R> facts;

  AsOfRules(AsOf spec, Axis axis, RowFacts<R> facts) {
    this.direction = spec.direction();
    this.exactMatches = spec.exactMatches();
    this.axis = axis;
    this.facts = facts;
  }

  void pass(Carry<R> carry, R right) {
    R newest = carry.newest();
    if (direction == AsOf.Direction.FORWARD) {
      boolean keep = facts.isDelete(right) || (newest != null && facts.haveSameTime(newest, right));
      carry.set(keep ? newest : right, null);
    } else if (exactMatches || newest == null) {
      carry.set(right, null);
    } else {
      carry.set(right, facts.haveSameTime(newest, right) ? carry.earlier() : newest);
    }
  }

  /**
   * In a backward join, passes a right row that may belong before some that were passed already.
   */
  void passLate(Carry<R> carry, R right, Comparator<R> order) {
    List<R> rows = new ArrayList<>(List.of(right));
    Stream.of(carry.earlier(), carry.newest()).filter(Objects::nonNull).forEach(rows::add);
    rows.sort(order);
    carry.set(null, null);
    rows.forEach(row -> pass(carry, row));
  }

  /** The best of the passed right rows for a left row, however far away. */
  @Nullable R behind(Carry<R> carry, R left) {
    R newest = carry.newest();
    if (newest == null) {
      return null;
    }
    if (direction == AsOf.Direction.FORWARD) {
      return exactMatches && facts.haveSameTime(newest, left) ? newest : null;
    }
    R last = !exactMatches && facts.haveSameTime(newest, left) ? carry.earlier() : newest;
    return last == null || facts.isDelete(last) ? null : last;
  }

  /** Whether a right row of a later time could be the match. */
  boolean looksAhead(R left, @Nullable R behind) {
    return direction != AsOf.Direction.BACKWARD
        && (behind == null || !facts.haveSameTime(behind, left));
  }

  /** The match, given the first right row of a later time if one is wanted and known. */
  @Nullable R match(R left, @Nullable R behind, @Nullable R ahead) {
    if (ahead != null
        && (behind == null
            || axis.isCloserToAfter(facts.point(behind), facts.point(left), facts.point(ahead)))) {
      return isNear(left, ahead) ? ahead : null;
    }
    return behind != null && isNear(behind, left) ? behind : null;
  }

  private boolean isNear(R earlier, R later) {
    return !axis.hasTolerance() || axis.isWithinTolerance(facts.point(earlier), facts.point(later));
  }
}

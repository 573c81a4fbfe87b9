package dev.tenon.schemas.spec;

import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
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
 * @param zone where zoneless times are, when they are compared with instants
 */
public record AsOf(
    String leftOn,
    String rightOn,
    List<String> leftBy,
    List<String> rightBy,
    Direction direction,
    @Nullable Tolerance tolerance,
    boolean exactMatches,
    JoinKind how,
    @Nullable String matchedTime,
    String suffix,
    @Nullable ZoneId zone)
    implements Serializable {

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
    leftBy = List.copyOf(leftBy);
    rightBy = List.copyOf(rightBy);
    if (leftBy.size() != rightBy.size()) {
      throw new UserException(
          "an as-of join needs as many by columns on the left as on the right: got %s and %s"
              .formatted(leftBy, rightBy));
    }
    if (how != JoinKind.LEFT && how != JoinKind.INNER) {
      throw new UserException("an as-of join is left or inner, not " + Choices.spell(how));
    }
  }

  /** A backward left join on a column that both sides name alike. */
  public static AsOf on(String column) {
    return on(column, column);
  }

  public static AsOf on(String left, String right) {
    return new AsOf(
        left,
        right,
        List.of(),
        List.of(),
        Direction.BACKWARD,
        null,
        true,
        JoinKind.LEFT,
        null,
        "_right",
        null);
  }

  public AsOf by(String... columns) {
    return by(List.of(columns), List.of(columns));
  }

  public AsOf by(List<String> left, List<String> right) {
    return new AsOf(
        leftOn,
        rightOn,
        left,
        right,
        direction,
        tolerance,
        exactMatches,
        how,
        matchedTime,
        suffix,
        zone);
  }

  public AsOf direction(Direction where) {
    return new AsOf(
        leftOn,
        rightOn,
        leftBy,
        rightBy,
        where,
        tolerance,
        exactMatches,
        how,
        matchedTime,
        suffix,
        zone);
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
    return new AsOf(
        leftOn,
        rightOn,
        leftBy,
        rightBy,
        direction,
        most,
        exactMatches,
        how,
        matchedTime,
        suffix,
        zone);
  }

  /** Passes over right rows that have the left row's own time. */
  public AsOf withoutExactMatches() {
    return new AsOf(
        leftOn,
        rightOn,
        leftBy,
        rightBy,
        direction,
        tolerance,
        false,
        how,
        matchedTime,
        suffix,
        zone);
  }

  public AsOf how(JoinKind kind) {
    return new AsOf(
        leftOn,
        rightOn,
        leftBy,
        rightBy,
        direction,
        tolerance,
        exactMatches,
        kind,
        matchedTime,
        suffix,
        zone);
  }

  public AsOf matchedTime(String column) {
    return new AsOf(
        leftOn,
        rightOn,
        leftBy,
        rightBy,
        direction,
        tolerance,
        exactMatches,
        how,
        column,
        suffix,
        zone);
  }

  public AsOf suffix(String text) {
    return new AsOf(
        leftOn,
        rightOn,
        leftBy,
        rightBy,
        direction,
        tolerance,
        exactMatches,
        how,
        matchedTime,
        text,
        zone);
  }

  public AsOf zone(ZoneId id) {
    return new AsOf(
        leftOn,
        rightOn,
        leftBy,
        rightBy,
        direction,
        tolerance,
        exactMatches,
        how,
        matchedTime,
        suffix,
        id);
  }
}

package dev.tenon.schemas.spec;

import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A join on equal keys: {@code EquiJoin.on("ric").how(JoinKind.LEFT)} is SQL's {@code LEFT JOIN ...
 * USING (ric)}.
 *
 * @param suffix added to the name of a right column that clashes with a left one
 * @param zone where zoneless times are, when they are compared with instants
 * @param conflation for a view, the least time between two updates of one row; zero for none
 */
public record EquiJoin(
    List<String> leftOn,
    List<String> rightOn,
    JoinKind how,
    boolean nullsEqual,
    Cardinality cardinality,
    String suffix,
    @Nullable ZoneId zone,
    Duration conflation)
    implements Serializable {

  /** The sides on which a key may occur only once. */
  public enum Cardinality {
    MANY_TO_MANY,
    ONE_TO_ONE,
    ONE_TO_MANY,
    MANY_TO_ONE;

    public boolean uniqueLeft() {
      return this == ONE_TO_ONE || this == ONE_TO_MANY;
    }

    public boolean uniqueRight() {
      return this == ONE_TO_ONE || this == MANY_TO_ONE;
    }
  }

  public EquiJoin {
    leftOn = List.copyOf(leftOn);
    rightOn = List.copyOf(rightOn);
    if (leftOn.isEmpty() || leftOn.size() != rightOn.size()) {
      throw new UserException(
          "a join needs as many key columns on the left as on the right, and at least one: got %s and %s"
              .formatted(leftOn, rightOn));
    }
  }

  /** An inner join on columns that both sides name alike. */
  public static EquiJoin on(String... columns) {
    return on(List.of(columns), List.of(columns));
  }

  public static EquiJoin on(List<String> left, List<String> right) {
    return new EquiJoin(
        left,
        right,
        JoinKind.INNER,
        false,
        Cardinality.MANY_TO_MANY,
        "_right",
        null,
        Duration.ZERO);
  }

  public EquiJoin how(JoinKind kind) {
    return new EquiJoin(leftOn, rightOn, kind, nullsEqual, cardinality, suffix, zone, conflation);
  }

  /** Lets a null key match a null key. */
  public EquiJoin withNullsEqual() {
    return new EquiJoin(leftOn, rightOn, how, true, cardinality, suffix, zone, conflation);
  }

  /** Refuses input in which a key repeats where it should not. */
  public EquiJoin validate(Cardinality expected) {
    return new EquiJoin(leftOn, rightOn, how, nullsEqual, expected, suffix, zone, conflation);
  }

  public EquiJoin suffix(String text) {
    return new EquiJoin(leftOn, rightOn, how, nullsEqual, cardinality, text, zone, conflation);
  }

  public EquiJoin zone(ZoneId id) {
    return new EquiJoin(leftOn, rightOn, how, nullsEqual, cardinality, suffix, id, conflation);
  }

  public EquiJoin conflate(Duration interval) {
    return new EquiJoin(leftOn, rightOn, how, nullsEqual, cardinality, suffix, zone, interval);
  }
}

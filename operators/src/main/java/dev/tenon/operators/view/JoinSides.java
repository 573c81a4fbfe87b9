package dev.tenon.operators.view;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a live join's two inputs, their keys and the join's columns imply.
 *
 * @param keptIf a BOOLEAN column of the left that says row by row whether it is kept without a
 *     match, or null if the kind of join alone decides
 */
record JoinSides(JoinLayout layout, EquiJoin spec, @Nullable String keptIf)
    implements Serializable {
  static JoinSides of(String name, TableSchema left, TableSchema right, EquiJoin spec) {
    JoinSides sides = new JoinSides(JoinLayout.of(name, left, right, spec), spec, null);
    sides.joinKey(JoinSide.LEFT); // refuses columns that cannot be compared
    sides.checkUnique(JoinSide.LEFT, spec.cardinality().uniqueLeft());
    sides.checkUnique(JoinSide.RIGHT, spec.cardinality().uniqueRight());
    return sides;
  }

  private void checkUnique(JoinSide side, boolean wanted) {
    if (wanted && !isUnique(side)) {
      throw new UserException(
              "cannot validate the live join %s: %s is not joined on its key"
                  .formatted(layout.schema().label(), table(side).label()))
          .hint("only a table's key keeps a value from ever repeating; leave out validate");
    }
  }

  JoinKind how() {
    return spec.how();
  }

  TableSchema table(JoinSide side) {
    return side == JoinSide.LEFT ? layout.left() : layout.right();
  }

  int[] on(JoinSide side) {
    return table(side).positions(side == JoinSide.LEFT ? spec.leftOn() : spec.rightOn(), "join on");
  }

  KeyEncoder joinKey(JoinSide side) {
    return KeyEncoder.matching(
            List.of(layout.left(), layout.right()),
            List.of(on(JoinSide.LEFT), on(JoinSide.RIGHT)),
            spec.zone())
        .get(side.ordinal());
  }

  boolean keepsUnmatched(JoinSide side) {
    return side == JoinSide.LEFT ? how().keepsUnmatchedLeft() : how().keepsUnmatchedRight();
  }

  /** Whether a join key has at most one row of this side. */
  boolean isUnique(JoinSide side) {
    return hasKey(side) && covers(on(side), table(side).keyPositions());
  }

  /** Whether a change can take a row of this side from one join key to another. */
  boolean canMove(JoinSide side) {
    return hasKey(side) && !covers(table(side).keyPositions(), on(side));
  }

  boolean hasKey(JoinSide side) {
    return !table(side).key().isEmpty();
  }

  private static boolean covers(int[] all, int[] some) {
    return Arrays.stream(some).allMatch(one -> Arrays.stream(all).anyMatch(any -> any == one));
  }
}

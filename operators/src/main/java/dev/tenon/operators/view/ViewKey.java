package dev.tenon.operators.view;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.JoinKind;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The key of a view: the left's if a left row makes at most one result row, otherwise both keys. A
 * key column that both sides share as a join column appears once, and is filled from whichever side
 * has the row; so a row can keep its key when it gains or loses its partner.
 */
final class ViewKey {
  private final JoinSides sides;

  ViewKey(JoinSides sides) {
    this.sides = sides;
  }

  boolean isLeftKey() {
    return !sides.how().hasRightColumns()
        || (!sides.how().keepsUnmatchedRight() && sides.isUnique(JoinSide.RIGHT));
  }

  /** The view's columns and key. Refuses a join in which two rows could have one key. */
  TableSchema schema() {
    TableSchema schema = sides.layout().schema();
    Set<Integer> key = new LinkedHashSet<>();
    Arrays.stream(sides.table(JoinSide.LEFT).keyPositions()).forEach(key::add);
    if (!isLeftKey()) {
      Arrays.stream(sides.table(JoinSide.RIGHT).keyPositions())
          .map(this::placeOfRight)
          .forEach(key::add);
    }
    if (sides.how() == JoinKind.FULL
        && unshared(JoinSide.LEFT).length + unshared(JoinSide.RIGHT).length == 0
        && !Arrays.stream(sides.on(JoinSide.LEFT)).allMatch(key::contains)) {
      throw new UserException(
              "cannot key the full view %s: an unmatched row of %s and one of %s could have the same key"
                  .formatted(
                      schema.label(),
                      sides.table(JoinSide.LEFT).label(),
                      sides.table(JoinSide.RIGHT).label()))
          .hint("join on the key alone, or rename one side's key with select");
    }
    return schema.withKey(key.stream().map(position -> schema.column(position).name()).toList());
  }

  /** A side's key columns that the other side does not share. */
  int[] unshared(JoinSide side) {
    int[] on = sides.on(side);
    return Arrays.stream(sides.table(side).keyPositions())
        .filter(
            column -> IntStream.range(0, on.length).noneMatch(i -> on[i] == column && isShared(i)))
        .toArray();
  }

  private boolean isShared(int joinColumn) {
    return placeOfRight(sides.on(JoinSide.RIGHT)[joinColumn])
        == sides.on(JoinSide.LEFT)[joinColumn];
  }

  /**
   * A right column with no place in the layout is shown by the left column that it is joined to.
   */
  private int placeOfRight(int position) {
    return sides
        .layout()
        .positionOfRight(position)
        .orElseGet(
            () -> {
              List<Integer> rightOn = Arrays.stream(sides.on(JoinSide.RIGHT)).boxed().toList();
              return sides.on(JoinSide.LEFT)[rightOn.indexOf(position)];
            });
  }
}

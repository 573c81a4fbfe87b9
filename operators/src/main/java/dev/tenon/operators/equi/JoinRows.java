package dev.tenon.operators.equi;

import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.rows.RowJoiner;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.values.KeyBuffer;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Makes a join's result rows, and counts the rows that found no match.
 *
 * <p>A result's position is its left row's and then its right row's. Where right rows may stand
 * alone, a first byte puts those last.
 */
final class JoinRows {
  private final JoinKind how;
  private final RowJoiner joiner;
  private final BinaryRowData leftFields;
  private final BinaryRowData rightFields;
  private final KeyBuffer position = new KeyBuffer();
  private final BlockOutput output;
  private long unmatchedLeft;
  private long unmatchedRight;

  JoinRows(JoinLayout layout, JoinKind how, BlockOutput output) {
    this.how = how;
    this.joiner = new RowJoiner(layout);
    this.leftFields = new BinaryRowData(layout.left().width());
    this.rightFields = new BinaryRowData(layout.right().width());
    this.output = output;
  }

  /** Whether matches give result rows of their own. */
  boolean wantsPairs() {
    return how.hasRightColumns();
  }

  void pair(KeyedRow left, KeyedRow right) {
    right.appendPosition(positionOf(JoinSide.LEFT, left));
    output.add(position, joiner.join(left.row(leftFields), right.row(rightFields)));
  }

  /** Takes each row of each side once, when it is known whether anything matches it. */
  void settle(JoinSide side, KeyedRow row, boolean matched) {
    if (!matched && side == JoinSide.LEFT) {
      unmatchedLeft++;
    } else if (!matched) {
      unmatchedRight++;
    }
    if (side.standsAlone(how, matched)) {
      output.add(positionOf(side, row), alone(side, row));
    }
  }

  private BinaryRowData alone(JoinSide side, KeyedRow row) {
    if (side == JoinSide.RIGHT) {
      return joiner.join(null, row.row(rightFields));
    }
    return wantsPairs() ? joiner.join(row.row(leftFields), null) : row.row(leftFields);
  }

  /** How the positions of a row's results start. It is valid until the next call. */
  KeyBuffer positionOf(JoinSide side, KeyedRow row) {
    position.clear();
    if (how.keepsUnmatchedRight()) {
      position.putByte(side.ordinal());
    }
    row.appendPosition(position);
    return position;
  }

  void report(RuntimeContext context, String name) {
    Tally.open(context, name, Tally.What.UNMATCHED_LEFT).add(unmatchedLeft);
    Tally.open(context, name, Tally.What.UNMATCHED_RIGHT).add(unmatchedRight);
  }
}

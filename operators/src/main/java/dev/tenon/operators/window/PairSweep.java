package dev.tenon.operators.window;

import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.operators.rows.RowJoiner;
import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.series.SeriesSweep;
import dev.tenon.operators.series.SortedRow;
import dev.tenon.schemas.values.KeyBuffer;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * One pass of a batch window without aggregates. A pair's position is its left row's, and then its
 * place in the window. Where right rows may stand alone, a first byte puts those last.
 */
final class PairSweep extends SeriesSweep {
  private static final int WITH_LEFT = 0;
  private static final int RIGHT_ALONE = 1;

  private final Pairing pairing;
  private final BlockOutput output;
  private final RowJoiner joiner;
  private final RowView view;
  private final KeyBuffer position = new KeyBuffer();
  private final Tally unmatchedLeft;
  private final Tally unmatchedRight;

  /** The last window. The right rows before its end are matched, or have gone out alone. */
  private long start;

  private long end;

  PairSweep(String name, Pairing pairing, Sweep.Task task) {
    super(pairing.window().sides(), task.workspace());
    this.pairing = pairing;
    this.output = task.output();
    this.joiner = new RowJoiner(pairing.layout());
    this.view = new RowView(pairing.window().right().width());
    this.unmatchedLeft = Tally.open(task.runtime(), name, Tally.What.UNMATCHED_LEFT);
    this.unmatchedRight = Tally.open(task.runtime(), name, Tally.What.UNMATCHED_RIGHT);
  }

  @Override
  protected void takeLeft(KeyedRow row, BinaryRowData fields, @Nullable Object point) {
    if (point != null) {
      start = pairing.window().start(rights, point, start);
      sendRightsAlone(start);
      end = pairing.window().end(rights, point, end);
    }
    boolean matched = point != null && start < end;
    unmatchedLeft.add(matched ? 0 : 1);
    if (pairing.standsAlone(matched)) {
      row.appendPosition(startPosition(WITH_LEFT));
      output.add(position, joiner.join(fields, null));
    }
    for (long number = start;
        matched && pairing.how().hasRightColumns() && number < end;
        number++) {
      row.appendPosition(startPosition(WITH_LEFT));
      position.putShortest(number - start);
      output.add(position, joiner.join(fields, rights.get(number).row(view)));
    }
  }

  @Override
  protected void takeUnmatchable(KeyedRow row, BinaryRowData fields) {
    row.appendPosition(startPosition(RIGHT_ALONE));
    sendAlone(fields);
  }

  @Override
  protected void endKey() {
    sendRightsAlone(rights.end());
    start = rights.end();
    end = start;
  }

  /** No later left row reaches the right rows before this number. */
  private void sendRightsAlone(long until) {
    for (long number = end; pairing.how().keepsUnmatchedRight() && number < until; number++) {
      SortedRow right = rights.get(number);
      right.appendPosition(startPosition(RIGHT_ALONE));
      sendAlone(right.row(view));
    }
  }

  private void sendAlone(BinaryRowData right) {
    unmatchedRight.add(1);
    output.add(position, joiner.join(null, right));
  }

  private KeyBuffer startPosition(int kind) {
    position.clear();
    if (pairing.how().keepsUnmatchedRight()) {
      position.putByte(kind);
    }
    return position;
  }
}

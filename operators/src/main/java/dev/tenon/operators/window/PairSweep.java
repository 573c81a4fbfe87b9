package dev.tenon.operators.window;

import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.sort.Sweep;
import dev.tenon.operators.rows.RowJoiner;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.series.SeriesSweep;
import dev.tenon.operators.series.SortedRow;
import dev.tenon.operators.series.TimeSort;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.List;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * One pass of a batch window without aggregates. A pair's position is its left row's, and then its
 * place in the window. Where right rows may stand alone, a first byte puts those last.
 */
final class PairSweep extends SeriesSweep {
  private static final int WITH_LEFT = 0;
  private static final int RIGHT_ALONE = 1;

  private final String name;
  private final Pairing pairing;
  private final BlockOutput output;
  private final RowJoiner joiner;

  private final KeyBuffer position = new KeyBuffer();
  private final Tallies tallies;
  private long unmatchedLeft;

  /** The last window. The right rows before its end are matched, or have gone out alone. */
  private long start;

  private long end;

  PairSweep(
      String name, Pairing pairing, TimeSort sort, List<KeyedBatches> sides, Sweep.Task task) {
    super(sort, sides, task.memory());
    this.name = name;
    this.pairing = pairing;
    this.output = task.output();
    this.joiner = new RowJoiner(pairing.layout());
    this.tallies = task.tallies();
  }

  @Override
  protected void startKey() {
    start = rights.first();
    end = start;
  }

  @Override
  protected void takeLeft(SortedRow left) {
    if (left.canMatch()) {
      start = pairing.window().start(rights, left.point(), start);
      sendRightsAlone(start);
      end = pairing.window().end(rights, left.point(), end);
      rights.dropBefore(start);
    }
    boolean matched = left.canMatch() && start < end;
    unmatchedLeft += matched ? 0 : 1;
    BinaryRowData fields = left.row();
    if (pairing.standsAlone(matched)) {
      left.appendPosition(startPosition(WITH_LEFT));
      output.add(position, joiner.join(fields, null));
    }
    for (long number = start;
        matched && pairing.how().hasRightColumns() && number < end;
        number++) {
      left.appendPosition(startPosition(WITH_LEFT));
      position.putShortest(number - start);
      output.add(position, joiner.join(fields, rights.get(number).row()));
    }
  }

  @Override
  protected void endKey() {
    sendRightsAlone(Long.MAX_VALUE);
  }

  @Override
  protected void endBatch(KeyedBatch batch) {
    tallies.add(name, Tally.What.UNMATCHED_LEFT, unmatchedLeft);
    unmatchedLeft = 0;
  }

  /** No later left row reaches the right rows before this number. */
  private void sendRightsAlone(long until) {
    long number = end;
    for (; pairing.how().keepsUnmatchedRight() && number < until && rights.has(number); number++) {
      SortedRow right = rights.get(number);
      right.appendPosition(startPosition(RIGHT_ALONE));
      output.add(position, joiner.join(null, right.row()));
    }
    if (number > end) {
      tallies.add(name, Tally.What.UNMATCHED_RIGHT, number - end);
    }
  }

  private KeyBuffer startPosition(int kind) {
    position.clear();
    if (pairing.how().keepsUnmatchedRight()) {
      position.putByte(kind);
    }
    return position;
  }
}

package dev.tenon.operators.equi;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.operators.batch.Shuffle;
import dev.tenon.operators.batch.Sorting;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.values.KeyBuffer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.OutputTag;

/**
 * Settles the rows of a side that every task holds. Each task says of each row whether it matched
 * it; a row is unmatched only if all say no. A vote is the row, with one more byte of position.
 */
final class Votes {
  static final OutputTag<RowBlock> TAG = new OutputTag<>("votes", RowBlock.TYPE);

  /** Sorts first, so that the first vote for a row decides. */
  private static final int MATCHED = 0;

  private static final int UNMATCHED = 1;

  private Votes() {}

  /** Casts a vote for each row, without its fields where they cannot be needed. */
  static JoinTable.Visitor caster(JoinLayout layout, JoinKind how, Side held, BlockOutput output) {
    KeyBuffer position = new KeyBuffer();
    BinaryRowData fields = new BinaryRowData(held.of(layout.left(), layout.right()).width());
    BinaryRowData noFields = Rows.wrap(new byte[0], 0);
    return (row, matched) -> {
      position.clear();
      row.appendPosition(position);
      position.putByte(matched ? MATCHED : UNMATCHED);
      output.add(position, held.standsAlone(how, matched) ? row.row(fields) : noFields);
    };
  }

  /** The held rows that stand alone in the result. */
  static DataStream<RowBlock> count(BatchTable votes, JoinLayout layout, JoinKind how, Side held) {
    String name = votes.name();
    RowKey byRow =
        (row, key) -> {
          row.appendPosition(key);
          return key.length() - 1;
        };
    Sweep decide =
        (sorted, task) -> {
          JoinRows results = new JoinRows(layout, how, task.output());
          KeyedRow first = new KeyedRow();
          KeyedRow row = sorted.next();
          while (row != null) {
            first.copyFrom(row);
            results.settle(held, first, first.bytes()[first.positionOffset() - 1] == MATCHED);
            do {
              row = sorted.next();
            } while (row != null && row.sharesKeyPrefix(first, first.keyLength() - 1));
          }
          results.report(task.runtime(), name);
        };
    return Sorting.sweep(
        name + ": unmatched", Shuffle.byHash(name + ": unmatched", votes, byRow), decide);
  }
}

package dev.tenon.operators.equi;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.operators.batch.Shuffle;
import dev.tenon.operators.batch.Sorting;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.values.KeyEncoder;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Refuses a side in which a key repeats, whether or not that key finds a match. */
final class UniqueKeys {
  private UniqueKeys() {}

  /** Adds a branch to the job that fails it at a repeated key. */
  static void require(
      String name, JoinSide side, BatchTable table, KeyEncoder encoder, EquiJoin spec) {
    String step = name + ": validate " + Choices.spell(side);
    String label = table.schema().label();
    int width = table.schema().width();
    RowKey matchable =
        (row, key) ->
            encoder.encode(row.row(), key) || spec.nullsEqual() ? key.length() : RowKey.DROP;
    Sweep check =
        (sorted, task) -> {
          KeyedRow previous = new KeyedRow();
          for (KeyedRow row = sorted.next(); row != null; row = sorted.next()) {
            if (row.hasKeyOf(previous)) {
              throw new UserException(
                      "the key %s occurs more than once in %s, the %s side of the join"
                          .formatted(
                              encoder.describe(row.row(new BinaryRowData(width))),
                              label,
                              Choices.spell(side)))
                  .hint("remove the repeats, join on more columns, or leave out --validate");
            }
            previous.copyFrom(row);
          }
        };
    Sorting.sweep(step, Shuffle.byHash(step, table, matchable), check);
  }
}

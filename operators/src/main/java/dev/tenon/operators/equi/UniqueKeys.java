package dev.tenon.operators.equi;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.KeyReader;
import dev.tenon.operators.batch.block.KeyedCursor;
import dev.tenon.operators.batch.shuffle.SortKeys;
import dev.tenon.operators.batch.sort.Sorting;
import dev.tenon.operators.batch.sort.Sweep;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.layout.JoinSide;

/** Refuses a side in which a key repeats, whether or not that key finds a match. */
final class UniqueKeys {
  private UniqueKeys() {}

  /** Adds a branch to the job that fails it at a repeated key. */
  static void require(JoinInput input, BatchTable table) {
    JoinSide side = input.side();
    String step = input.name() + ": validate " + Choices.spell(side);
    String label = input.label();
    KeyReader keys = input.keys();
    Sweep check =
        (sorted, task) -> {
          for (KeyedCursor rows = new KeyedCursor(sorted.get(0)); rows.next(); ) {
            if (!rows.startsKey() && !rows.batch().key().isAbsent(rows.index())) {
              throw new UserException(
                      "the key %s occurs more than once in %s, the %s side of the join"
                          .formatted(
                              keys.encoder().describe(rows.row()), label, Choices.spell(side)))
                  .hint("remove the repeats, join on more columns, or leave out --validate");
            }
          }
        };
    new Sorting(step, table.schema(), check).byHash(table, SortKeys.of(keys));
  }
}

package dev.tenon.operators.equi;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyReader;
import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.shuffle.SortKeys;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.operators.rows.KeySample;
import dev.tenon.operators.rows.RowAssembler;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.layout.JoinSide;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * One side of a join. A row that can match nothing, for a null, has an absent key.
 *
 * @param shown the columns that can reach the result, which alone travel with the keys
 */
record JoinInput(String name, JoinSide side, KeyReader keys, int[] shown) implements SortKeys {
  /** What messages call it. */
  String label() {
    return keys.table().label();
  }

  @Override
  public KeyedBatch keyed(Block block) {
    return KeyedBatch.of(block, keys.read(block.columns()));
  }

  @Override
  public KeyedBatch admit(Block block, KeyedBatch keyed, Tallies tallies) {
    count(keyed.key(), block.columns(), tallies);
    return keyed.withRows(block.columns().select(shown));
  }

  /** Counts the rows that have no key, and offers one that has as a sample. */
  void count(KeyVector key, ColumnBatch rows, Tallies tallies) {
    int count = rows.rowCount();
    tallies.add(
        name,
        side.of(Tally.What.NULL_LEFT, Tally.What.NULL_RIGHT),
        key.hasAbsent(count) ? IntStream.range(0, count).filter(key::isAbsent).count() : 0);
    tallies.sample(
        side.of(KeySample.left(name), KeySample.right(name)), () -> describeFirst(key, rows));
  }

  private String describeFirst(KeyVector key, ColumnBatch rows) {
    int[] on = keys.encoder().positions();
    for (int row = 0; row < rows.rowCount(); row++) {
      if (!key.isAbsent(row)) {
        return keys.encoder()
            .describe(new RowAssembler(keys.table(), on).row(rows.select(on), row));
      }
    }
    return "";
  }

  void countUnmatched(BitSet rows, Tallies tallies) {
    tallies.add(
        name, side.of(Tally.What.UNMATCHED_LEFT, Tally.What.UNMATCHED_RIGHT), rows.cardinality());
  }

  /** For a table of this side's rows. */
  EntryCodec codec(boolean positioned) {
    return new EntryCodec(
        Arrays.stream(shown).mapToObj(keys.table()::column).map(FieldStorage::of).toList(),
        positioned);
  }
}

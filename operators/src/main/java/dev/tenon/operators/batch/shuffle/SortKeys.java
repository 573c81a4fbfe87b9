package dev.tenon.operators.batch.shuffle;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyReader;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.rows.Tallies;
import java.io.Serializable;

/** Gives rows the keys by which they are shuffled and sorted. */
public interface SortKeys extends Serializable {
  /** Rows go by their positions alone. */
  SortKeys POSITIONS = block -> KeyedBatch.of(block);

  /** Rows go by one key, and then their positions. */
  static SortKeys of(KeyReader key) {
    return block -> KeyedBatch.of(block, key.read(block.columns()));
  }

  /** All of a block's rows. It may be called any number of times, also while planning. */
  KeyedBatch keyed(Block block);

  /**
   * Counts what there is to count, and gives the rows and columns that go on. A job calls it once
   * for each row.
   */
  default KeyedBatch admit(Block block, KeyedBatch keyed, Tallies tallies) {
    return keyed;
  }
}

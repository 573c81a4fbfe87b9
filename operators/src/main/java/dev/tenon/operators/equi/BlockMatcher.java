package dev.tenon.operators.equi;

import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.schemas.layout.JoinSide;
import java.util.BitSet;

/** Matches blocks of the streamed side against the rows that are in the table now. */
final class BlockMatcher {
  private final JoinTable.Probe table;
  private final JoinSide held;
  private final JoinRows results;
  private final KeyedRow row = new KeyedRow();
  private final int[] hashes = new int[JoinTable.BATCH];

  BlockMatcher(JoinTable table, JoinSide held, JoinRows results) {
    this.table = table.probe();
    this.held = held;
    this.results = results;
  }

  /**
   * Sends each row's matches, in order.
   *
   * @param matched by number, the rows that have had a match; the new ones are added
   * @param lastChance whether no other held rows could match these, so that they can be settled
   */
  void match(KeyedBlock block, BitSet matched, boolean lastChance) {
    byte[] bytes = block.bytes();
    JoinSide streamed = held.other();
    int number = 0;
    for (int offset = 0; offset < bytes.length; ) {
      int size = 0;
      for (int ahead = offset; size < hashes.length && ahead < bytes.length; size++) {
        ahead = row.pointTo(bytes, ahead);
        hashes[size] = (int) row.keyHash();
      }
      table.prefetch(hashes, size);
      for (int i = 0; i < size; i++, number++) {
        offset = row.pointTo(bytes, offset);
        boolean found = matchRow(hashes[i]);
        if (lastChance) {
          results.settle(streamed, row, found || matched.get(number));
        } else if (found) {
          matched.set(number);
        }
      }
    }
  }

  private boolean matchRow(int hash) {
    KeyedRow partner = table.find(row.bytes(), row.keyOffset(), row.keyLength(), hash);
    boolean found = partner != null;
    for (; partner != null; partner = table.nextOfKey()) {
      boolean fresh = table.markMatched();
      if (results.wantsPairs()) {
        results.pair(held.of(partner, row), held.of(row, partner));
      } else if (!fresh) {
        break;
      }
    }
    return found;
  }
}

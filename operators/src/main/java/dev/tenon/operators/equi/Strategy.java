package dev.tenon.operators.equi;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Shuffle;
import dev.tenon.schemas.spec.JoinKind;
import java.io.Serializable;

/**
 * How the rows of a join meet. It is chosen from estimates, and gives the same result whatever the
 * true sizes are.
 *
 * @param held the side that is kept in a hash table
 * @param broadcast whether every task gets all of that side, so that the other is not shuffled
 * @param keepsOrder whether the result is in order because the left side is
 * @param votes whether a later step must find out if any task matched a held row
 */
record Strategy(Side held, boolean broadcast, boolean keepsOrder, boolean votes)
    implements Serializable {
  private static final long LARGEST_BROADCAST = 32 << 20;
  private static final long NEGLIGIBLE = 1 << 20;

  static Strategy choose(BatchTable left, BatchTable right, JoinKind how) {
    int tasks = Shuffle.tasks(left.blocks());
    if (isSmallBeside(right, left, tasks)) {
      // Right rows that stand alone come last and in order, which the later step sees to.
      return new Strategy(
          Side.RIGHT,
          true,
          left.inOrder(),
          tasks > 1 || (left.inOrder() && how.keepsUnmatchedRight()));
    }
    if (isSmallBeside(left, right, tasks)) {
      return new Strategy(Side.LEFT, true, false, tasks > 1);
    }
    return new Strategy(
        left.size().bytes() < right.size().bytes() ? Side.LEFT : Side.RIGHT, false, false, false);
  }

  private static boolean isSmallBeside(BatchTable small, BatchTable large, int tasks) {
    long bytes = small.size().bytes();
    return bytes <= LARGEST_BROADCAST && bytes * tasks <= large.size().bytes() + NEGLIGIBLE;
  }
}

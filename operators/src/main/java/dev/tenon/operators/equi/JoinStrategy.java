package dev.tenon.operators.equi;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.shuffle.Shuffle;
import dev.tenon.schemas.layout.JoinSide;
import java.io.Serializable;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.TaskManagerOptions;

/**
 * How the rows of a join meet. It is chosen from estimates, and gives the same result whatever the
 * true sizes are.
 *
 * @param build the side that is kept in a hash table
 * @param broadcast whether every task gets all of that side, so that the other is not shuffled
 * @param keepsOrder whether the result is in order because the left side is
 */
record JoinStrategy(JoinSide build, boolean broadcast, boolean keepsOrder) implements Serializable {
  private static final long SMALL = 32 << 20;
  private static final long NEGLIGIBLE = 1 << 20;

  /** What a build row takes beside its values: its header, its key, its slots and padding. */
  private static final int ROW_OVERHEAD = 40;

  /** Shuffling a row and sorting it back costs about as much as sending it to so many tasks. */
  private static final int SENDS_PER_SHUFFLE = 8;

  static JoinStrategy choose(BatchTable.Size left, boolean leftInOrder, BatchTable right) {
    int tasks = Shuffle.tasks(right.blocks());
    if (isSmallBeside(right.size(), left, tasks)
        || (leftInOrder && isWorthSharing(right, left, tasks))) {
      return new JoinStrategy(JoinSide.RIGHT, true, leftInOrder);
    }
    if (isSmallBeside(left, right.size(), tasks)) {
      return new JoinStrategy(JoinSide.LEFT, true, false);
    }
    return new JoinStrategy(
        left.bytes() < right.size().bytes() ? JoinSide.LEFT : JoinSide.RIGHT, false, false);
  }

  private static boolean isSmallBeside(BatchTable.Size small, BatchTable.Size large, int tasks) {
    return small.bytes() <= SMALL && small.bytes() * tasks <= large.bytes() + NEGLIGIBLE;
  }

  private static boolean isWorthSharing(BatchTable right, BatchTable.Size left, int tasks) {
    BatchTable.Size size = right.size();
    long held = size.bytes() + size.rows() * (ROW_OVERHEAD + right.schema().width());
    long memory = managedMemory(right.blocks().getExecutionEnvironment().getConfiguration(), tasks);
    return right.inOrder()
        && size.bytes() <= left.bytes()
        && size.bytes() * tasks <= SENDS_PER_SHUFFLE * left.bytes()
        && held <= memory / 4 * 3;
  }

  /** What the join's tasks in one TaskManager have together, or 0 if the options do not say. */
  private static long managedMemory(ReadableConfig options, int tasks) {
    // Flink gives about a third of a process to managed memory.
    long whole =
        options
            .getOptional(TaskManagerOptions.MANAGED_MEMORY_SIZE)
            .map(MemorySize::getBytes)
            .or(
                () ->
                    options
                        .getOptional(TaskManagerOptions.TOTAL_PROCESS_MEMORY)
                        .map(size -> size.getBytes() / 3))
            .orElse(0L);
    int slots = options.get(TaskManagerOptions.NUM_TASK_SLOTS);
    return whole / slots * Math.min(slots, tasks);
  }
}

package dev.tenon.operators.batch.sort;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.shuffle.SortKeys;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Puts a table's rows back in the order of their positions. */
public final class PositionSort {
  /** Below this size, one task sorts all rows sooner than several could agree on ranges. */
  private static final long ONE_TASK_BYTES = 16 << 20;

  private PositionSort() {}

  /** The same table, {@linkplain BatchTable#inOrder() in order}. */
  public static BatchTable restore(BatchTable table) {
    if (table.inOrder()) {
      return table;
    }
    DataStream<Block> blocks =
        table.size().bytes() <= ONE_TASK_BYTES
            ? gather(table)
            : sorting(table).byRange(BatchInputs.of(table), SortKeys.POSITIONS);
    return new BatchTable(table.name(), table.schema(), blocks, true, table.size());
  }

  /** All of the table's rows, leaving one task in order. */
  public static DataStream<Block> gather(BatchTable table) {
    return sorting(table).inOneTask(table);
  }

  private static Sorting sorting(BatchTable table) {
    return new Sorting(
        table.name() + ": order",
        table.schema(),
        (sorted, task) -> {
          for (KeyedBatch batch; (batch = sorted.get(0).next()) != null; ) {
            task.output().add(batch);
          }
        });
  }
}

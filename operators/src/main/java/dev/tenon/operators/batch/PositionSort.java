package dev.tenon.operators.batch;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Puts a table's rows back in the order of their positions. */
public final class PositionSort {
  /** Below this size, one task sorts all rows sooner than several could agree on ranges. */
  private static final long ONE_TASK_BYTES = 16 << 20;

  private static final RowKey NO_KEY = (row, key) -> 0;

  private PositionSort() {}

  /** The same table, {@linkplain BatchTable#inOrder() in order}. */
  public static BatchTable restore(BatchTable table) {
    if (table.inOrder()) {
      return table;
    }
    DataStream<Block> blocks =
        table.size().bytes() <= ONE_TASK_BYTES
            ? gather(table)
            : Sorting.sweep(
                name(table),
                Shuffle.byRange(name(table), BatchInputs.of(table), NO_KEY, 0),
                copy(table));
    return new BatchTable(table.name(), table.schema(), blocks, true, table.size());
  }

  /** All of the table's rows, leaving one task in order. */
  public static DataStream<Block> gather(BatchTable table) {
    return Sorting.sweepInOneTask(
        name(table), Shuffle.inPlace(name(table), BatchInputs.of(table), NO_KEY), copy(table));
  }

  private static String name(BatchTable table) {
    return table.name() + ": order";
  }

  private static Sweep copy(BatchTable table) {
    int width = table.schema().width();
    return (sorted, task) -> {
      BinaryRowData fields = new BinaryRowData(width);
      for (KeyedRow row = sorted.next(); row != null; row = sorted.next()) {
        task.output().add(row, row.row(fields));
      }
    };
  }
}

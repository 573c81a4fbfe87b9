package dev.tenon.operators.batch;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Puts a table's rows back in the order of their positions. */
public final class Ordering {
  /** Below this size, one task sorts all rows sooner than several could agree on ranges. */
  private static final long ONE_TASK_BYTES = 16 << 20;

  private Ordering() {}

  /** The same table, {@linkplain BatchTable#inOrder() in order}. */
  public static BatchTable restore(BatchTable table) {
    if (table.inOrder()) {
      return table;
    }
    String name = table.name() + ": order";
    BatchInputs rows = BatchInputs.of(table);
    RowKey none = (row, key) -> 0;
    int width = table.schema().width();
    Sweep copy =
        (sorted, task) -> {
          BinaryRowData fields = new BinaryRowData(width);
          for (KeyedRow row = sorted.next(); row != null; row = sorted.next()) {
            task.output().add(row, row.row(fields));
          }
        };
    DataStream<RowBlock> blocks =
        table.size().bytes() <= ONE_TASK_BYTES
            ? Sorting.sweepInOneTask(name, Shuffle.inPlace(name, rows, none), copy)
            : Sorting.sweep(name, Shuffle.byRange(name, rows, none, 0), copy);
    return new BatchTable(table.name(), table.schema(), blocks, true, table.size());
  }
}

package dev.tenon.operators.concat;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.operators.batch.Shuffle;
import dev.tenon.operators.batch.Sorting;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.schemas.layout.ConcatLayout;
import dev.tenon.schemas.spec.Concat;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Appends tables by column name, as SQL's {@code UNION ALL BY NAME} does. Rows are neither shuffled
 * nor sorted, unless repeats are to be dropped.
 */
public final class Concats {
  private Concats() {}

  /**
   * Refuses inputs that do not line up.
   *
   * @param warnings told, before this returns, of what the user may not expect
   */
  public static BatchTable concat(
      String name, BatchInputs inputs, Concat spec, Consumer<String> warnings) {
    ConcatLayout layout = ConcatLayout.of(name, inputs.schemas(), spec, warnings);
    DataStream<Block> aligned =
        inputs
            .blocks()
            .flatMap(new AligningFunction(layout, inputs.names()), Block.TYPE)
            .name(name + ": concat")
            .setParallelism(inputs.blocks().getParallelism());
    BatchTable all =
        new BatchTable(name, layout.schema(), aligned, inputs.inOrder(), inputs.size());
    return spec.distinct() ? distinct(all, layout.dataWidth()) : all;
  }

  /** Keeps the first of the rows whose first columns hold equal values. */
  private static BatchTable distinct(BatchTable table, int compared) {
    KeyEncoder values = KeyEncoder.of(table.schema(), IntStream.range(0, compared).toArray());
    RowKey wholeRow =
        (row, key) -> {
          values.encode(row.row(), key);
          return key.length();
        };
    int width = table.schema().width();
    Sweep keepFirst =
        (sorted, task) -> {
          BinaryRowData fields = new BinaryRowData(width);
          KeyedRow kept = new KeyedRow();
          for (KeyedRow row = sorted.next(); row != null; row = sorted.next()) {
            if (!row.hasKeyOf(kept)) {
              task.output().add(row, row.row(fields));
              kept.copyFrom(row);
            }
          }
        };
    DataStream<Block> blocks =
        Sorting.sweep(
            table.name() + ": distinct", Shuffle.byHash(table.name(), table, wholeRow), keepFirst);
    return new BatchTable(table.name(), table.schema(), blocks, false, table.size());
  }
}

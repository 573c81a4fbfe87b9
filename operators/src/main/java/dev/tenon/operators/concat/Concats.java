package dev.tenon.operators.concat;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyReader;
import dev.tenon.operators.batch.shuffle.SortKeys;
import dev.tenon.operators.batch.sort.KeyEnds;
import dev.tenon.operators.batch.sort.Sorting;
import dev.tenon.schemas.layout.ConcatLayout;
import dev.tenon.schemas.spec.Concat;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;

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
    KeyReader values = KeyReader.of(table.schema(), IntStream.range(0, compared).toArray());
    DataStream<Block> blocks =
        new Sorting(table.name() + ": distinct", table.schema(), KeyEnds.FIRST)
            .byHash(table, SortKeys.of(values));
    return new BatchTable(table.name(), table.schema(), blocks, false, table.size());
  }
}

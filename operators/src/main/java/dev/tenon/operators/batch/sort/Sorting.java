package dev.tenon.operators.batch.sort;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.shuffle.Shuffle;
import dev.tenon.operators.batch.shuffle.ShuffledBatch;
import dev.tenon.operators.batch.shuffle.SortKeys;
import dev.tenon.operators.flink.ManagedMemory;
import dev.tenon.schemas.TableSchema;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Shuffles rows, however many, sorts each bucket of them, and hands it to a sweep.
 *
 * @param result the table of which the sweep makes rows
 */
public record Sorting(String name, TableSchema result, Sweep sweep) implements Serializable {
  /** For one table, whose rows with equal first keys are swept together. */
  public DataStream<Block> byHash(BatchTable table, SortKeys keys) {
    return byHash(List.of(table), List.of(keys));
  }

  /** Likewise for several, each with keys of its own. */
  public DataStream<Block> byHash(List<BatchTable> tables, List<SortKeys> keys) {
    Shuffle shuffle =
        Shuffle.forSorting(
            Shuffle.tasks(tables.get(0).blocks()),
            tables.stream().map(table -> BatchInputs.of(table).inputs().get(0)).toList());
    DataStream<ShuffledBatch> all =
        IntStream.range(0, tables.size())
            .mapToObj(
                i ->
                    shuffle.byHash(
                        name + ": " + tables.get(i).name(), tables.get(i).blocks(), i, keys.get(i)))
            .reduce((some, more) -> some.union(more))
            .orElseThrow();
    return sort(all, shuffle, tables.size());
  }

  /** Each task sweeps one range of first keys, from the least to the greatest. */
  public DataStream<Block> byRange(BatchInputs inputs, SortKeys keys) {
    return byRange(
        Shuffle.forSorting(Shuffle.tasks(inputs.blocks()), inputs.inputs()), inputs, keys);
  }

  /** All rows are swept at once, in the order of their positions. */
  public DataStream<Block> inOneTask(BatchTable table) {
    return byRange(new Shuffle(1, 1), BatchInputs.of(table), SortKeys.POSITIONS);
  }

  private DataStream<Block> byRange(Shuffle shuffle, BatchInputs inputs, SortKeys keys) {
    return sort(shuffle.byRange(name, inputs.blocks(), keys), shuffle, inputs.inputs().size());
  }

  private DataStream<Block> sort(DataStream<ShuffledBatch> shuffled, Shuffle shuffle, int inputs) {
    return ManagedMemory.declare(
        shuffled
            .transform(name, Block.TYPE, new SortOperator(result, sweep, inputs))
            .setParallelism(shuffle.tasks()));
  }
}

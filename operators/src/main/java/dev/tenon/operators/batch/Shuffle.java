package dev.tenon.operators.batch;

import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Gives rows their keys and sends them to tasks. A shuffled stream, or a union of them, must be
 * read by an operator with {@link #tasks} tasks, such as that of {@link Sorting#sweep}.
 */
public final class Shuffle {
  private Shuffle() {}

  /** The number of tasks over which a stream is shuffled. */
  public static int tasks(DataStream<?> stream) {
    return Math.max(1, stream.getExecutionEnvironment().getParallelism());
  }

  /** Rows whose keys start alike, as far as {@link RowKey#write} says, meet in one task. */
  public static DataStream<KeyedBlock> byHash(String name, BatchTable table, RowKey key) {
    return toTargets(keyed(name, BatchInputs.of(table), key, tasks(table.blocks())));
  }

  /**
   * Each task gets one range of keys and positions, of about the same size as the others.
   *
   * @param ignoredBytes how many bytes at the start of each key have no say in its range
   */
  public static DataStream<KeyedBlock> byRange(
      String name, BatchInputs inputs, RowKey key, int ignoredBytes) {
    DataStream<KeyedBlock> keyed = inPlace(name, inputs, key);
    int tasks = tasks(keyed);
    if (tasks == 1) {
      return keyed;
    }
    DataStream<RangeSample> samples =
        keyed
            .transform(name + ": sample", RangeSample.TYPE, new SamplingOperator(ignoredBytes))
            .setParallelism(keyed.getParallelism());
    return toTargets(
        samples
            .broadcast()
            .connect(keyed)
            .transform(
                name + ": split into ranges",
                KeyedBlock.TYPE,
                new RangeOperator(ignoredBytes, tasks))
            .setParallelism(keyed.getParallelism()));
  }

  /** Adds the keys but moves no row: each block becomes one block, in the same task. */
  public static DataStream<KeyedBlock> inPlace(String name, BatchInputs inputs, RowKey key) {
    return keyed(name, inputs, key, 1);
  }

  private static DataStream<KeyedBlock> keyed(
      String name, BatchInputs inputs, RowKey key, int tasks) {
    int[] widths = inputs.inputs().stream().mapToInt(input -> input.schema().width()).toArray();
    return inputs
        .blocks()
        .transform(name + ": keys", KeyedBlock.TYPE, new KeyingOperator(widths, key, tasks))
        .setParallelism(inputs.blocks().getParallelism());
  }

  private static DataStream<KeyedBlock> toTargets(DataStream<KeyedBlock> blocks) {
    return blocks.partitionCustom(new ToTarget(), new ToTarget());
  }

  private static final class ToTarget
      implements Partitioner<Integer>, KeySelector<KeyedBlock, Integer> {
    private static final long serialVersionUID = 1L;

    @Override
    public Integer getKey(KeyedBlock block) {
      return block.target();
    }

    @Override
    public int partition(Integer target, int channels) {
      return target;
    }
  }
}

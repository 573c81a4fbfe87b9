package dev.tenon.operators.batch.shuffle;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.operators.rows.Tallies;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;

/**
 * Gives rows their keys and sends them to tasks. The keys are divided into buckets, of which each
 * task gets some in a row. A shuffled stream, or a union of them, must be read by an operator with
 * {@code tasks} tasks.
 */
public record Shuffle(int tasks, int bucketsPerTask) {
  /** What a processor's caches handle well. */
  private static final int BUCKET_BYTES = 2 << 20;

  /** A batch has a cost of its own, and one for each column. */
  private static final int SMALLEST_BATCH_BYTES = 16 << 10;

  private static final int SMALLEST_BATCH_ROWS = 128;

  /** A task has one for each bucket and input. */
  private static final int MOST_SPOOLS = 4096;

  /** The number of tasks over which a stream is shuffled. */
  public static int tasks(DataStream<?> stream) {
    return Math.max(1, stream.getExecutionEnvironment().getParallelism());
  }

  /**
   * With buckets small enough to sort in the cache, as far as a sender can hold a batch for each.
   */
  public static Shuffle forSorting(int tasks, List<BatchInputs.Input> inputs) {
    double bytes = inputs.stream().mapToLong(input -> input.size().bytes()).average().orElse(0);
    int width = inputs.stream().mapToInt(input -> input.schema().width()).max().orElse(0);
    long batchBytes = Math.max(SMALLEST_BATCH_BYTES, SMALLEST_BATCH_ROWS * Long.BYTES * width);
    long buckets =
        Math.min((long) bytes / BUCKET_BYTES, TaskMemory.heapShare(tasks) / 2 / batchBytes);
    return new Shuffle(
        tasks, (int) Math.max(1, Math.min(buckets / tasks, MOST_SPOOLS / inputs.size())));
  }

  /** Rows with equal first keys meet in one bucket. They are said to be from an input. */
  public DataStream<ShuffledBatch> byHash(
      String name, DataStream<Block> blocks, int input, SortKeys keys) {
    return hashed(name, keyed(name, blocks, keys, input));
  }

  /** Each bucket is one range of first keys, of about the same size as the others. */
  public DataStream<ShuffledBatch> byRange(String name, DataStream<Block> blocks, SortKeys keys) {
    DataStream<KeyedBatch> keyed = keyed(name, blocks, keys, 0);
    if (buckets() == 1) {
      return hashed(name, keyed);
    }
    return toTasks(
        keyed
            .transform(name + ": sample", RangeSample.TYPE, new SamplingOperator())
            .setParallelism(keyed.getParallelism())
            .broadcast()
            .connect(keyed)
            .transform(
                name + ": split into ranges", ShuffledBatch.TYPE, new RangeOperator(buckets()))
            .setParallelism(keyed.getParallelism()));
  }

  private int buckets() {
    return tasks * bucketsPerTask;
  }

  private DataStream<ShuffledBatch> hashed(String name, DataStream<KeyedBatch> keyed) {
    return toTasks(
        keyed
            .transform(name + ": split", ShuffledBatch.TYPE, new HashOperator(buckets()))
            .setParallelism(keyed.getParallelism()));
  }

  /** Adds the keys but moves no row: each block that has rows becomes one batch. */
  public static DataStream<KeyedBatch> keyed(
      String name, DataStream<Block> blocks, SortKeys keys, int firstInput) {
    return blocks
        .flatMap(new AddKeys(keys, firstInput), KeyedBatch.TYPE)
        .name(name + ": keys")
        .setParallelism(blocks.getParallelism());
  }

  private DataStream<ShuffledBatch> toTasks(DataStream<ShuffledBatch> batches) {
    return batches.partitionCustom(new ToTask(bucketsPerTask), new ToTask(bucketsPerTask));
  }

  private static final class AddKeys extends RichFlatMapFunction<Block, KeyedBatch> {
    private static final long serialVersionUID = 1L;

    private final SortKeys keys;
    private final int firstInput;
    private transient Tallies tallies;

    AddKeys(SortKeys keys, int firstInput) {
      this.keys = keys;
      this.firstInput = firstInput;
    }

    @Override
    public void open(OpenContext context) {
      tallies = new Tallies(getRuntimeContext());
    }

    @Override
    public void flatMap(Block given, Collector<KeyedBatch> out) {
      Block block = given.ofInput(firstInput + given.input());
      KeyedBatch admitted = keys.admit(block, keys.keyed(block), tallies);
      if (admitted.rowCount() > 0) {
        out.collect(admitted);
      }
    }
  }

  private record ToTask(int bucketsPerTask)
      implements Partitioner<Integer>, KeySelector<ShuffledBatch, Integer> {
    @Override
    public Integer getKey(ShuffledBatch batch) {
      return batch.bucket();
    }

    @Override
    public int partition(Integer bucket, int channels) {
      return bucket / bucketsPerTask;
    }
  }
}

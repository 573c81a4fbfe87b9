package dev.tenon.operators.batch.sort;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.BlockSequencer;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.shuffle.ShuffledBatch;
import dev.tenon.operators.batch.spill.Spool;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Spools what it is sent by bucket and input. At the end it sorts and sweeps bucket by bucket. */
final class SortOperator extends AbstractStreamOperator<Block>
    implements OneInputStreamOperator<ShuffledBatch, Block>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final TableSchema result;
  private final Sweep sweep;
  private final int inputs;
  private transient @Nullable TaskMemory memory;
  private transient NavigableMap<Integer, List<Spool>> buckets;

  SortOperator(TableSchema result, Sweep sweep, int inputs) {
    this.result = result;
    this.sweep = sweep;
    this.inputs = inputs;
  }

  @Override
  public void open() throws Exception {
    memory = TaskMemory.of(this);
    buckets = new TreeMap<>();
  }

  @Override
  public void processElement(StreamRecord<ShuffledBatch> record) throws IOException {
    ShuffledBatch batch = record.getValue();
    bucket(batch.bucket()).get(batch.input()).add(batch.bytes());
  }

  private List<Spool> bucket(int number) {
    return buckets.computeIfAbsent(
        number, absent -> Stream.generate(requireNonNull(memory)::spool).limit(inputs).toList());
  }

  @Override
  public void endInput() throws IOException {
    try (TaskMemory used = requireNonNull(memory)) {
      // Where the result is in order at all, each task has one stretch of it.
      BlockSequencer order = new BlockSequencer();
      BlockOutput rows =
          new BlockOutput(result, block -> output.collect(new StreamRecord<>(order.next(block))));
      Sweep.Task task = new Sweep.Task(rows, new Tallies(getRuntimeContext()), used);
      long heap = TaskMemory.heapShare(this);
      ColumnSorter sorter = new ColumnSorter(heap);
      for (List<Spool> bucket : buckets.isEmpty() ? List.of(bucket(0)) : buckets.values()) {
        List<KeyedBatches> sorted = new ArrayList<>();
        for (Spool input : bucket) {
          sorted.add(sorter.sorted(input, Math.max(1, Math.min(heap, 2 * heap / inputs))));
        }
        sweep.run(sorted, task);
      }
      rows.flush();
    }
  }

  @Override
  public void close() throws Exception {
    if (memory != null) {
      memory.close();
    }
    super.close();
  }
}

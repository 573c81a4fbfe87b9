package dev.tenon.operators.batch;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Sorts each task's keyed rows, however many, and hands them to a {@link Sweep}. */
public final class Sorting {
  private Sorting() {}

  /** For rows that came through {@link Shuffle}. */
  public static DataStream<Block> sweep(String name, DataStream<KeyedBlock> shuffled, Sweep sweep) {
    return sweep(name, shuffled, sweep, Shuffle.tasks(shuffled));
  }

  /** Gathers rows that were keyed in place, and sweeps them all in one task. */
  public static DataStream<Block> sweepInOneTask(
      String name, DataStream<KeyedBlock> keyed, Sweep sweep) {
    return sweep(name, keyed, sweep, 1);
  }

  private static DataStream<Block> sweep(
      String name, DataStream<KeyedBlock> keyed, Sweep sweep, int tasks) {
    return TaskMemory.withMemory(
        keyed.transform(name, Block.TYPE, new SortOperator(sweep)).setParallelism(tasks));
  }

  private static final class SortOperator extends AbstractStreamOperator<Block>
      implements OneInputStreamOperator<KeyedBlock, Block>, BoundedOneInput {
    private static final long serialVersionUID = 1L;

    private final Sweep sweep;
    private transient @Nullable TaskMemory workspace;
    private transient @Nullable ExternalSorter sorter;

    SortOperator(Sweep sweep) {
      this.sweep = sweep;
    }

    @Override
    public void open() throws Exception {
      super.open();
      workspace = TaskMemory.of(this);
      sorter = ExternalSorter.inMemoryFirst(workspace);
    }

    @Override
    public void processElement(StreamRecord<KeyedBlock> record) throws IOException {
      requireNonNull(sorter).add(record.getValue());
    }

    @Override
    public void endInput() throws IOException {
      try (TaskMemory used = requireNonNull(workspace)) {
        // Where the result is in order at all, each task has one stretch of it.
        BlockSequencer order = new BlockSequencer();
        BlockOutput rows =
            new BlockOutput(block -> output.collect(new StreamRecord<>(order.next(block))));
        sweep.run(requireNonNull(sorter).sorted(), new Sweep.Task(rows, getRuntimeContext(), used));
        rows.flush();
      }
    }

    @Override
    public void close() throws Exception {
      if (workspace != null) {
        workspace.close();
      }
      super.close();
    }
  }
}

package dev.tenon.operators.batch.presorted;

import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.BlockSequencer;
import dev.tenon.operators.batch.sort.Sorting;
import dev.tenon.operators.batch.sort.Sweep;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.operators.flink.ManagedMemory;
import dev.tenon.operators.rows.Tallies;
import java.util.List;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/** Has each task read one range of keys from all inputs, and hand them to a sweep. */
public final class Presorted {
  private Presorted() {}

  /**
   * The sweeps' blocks, unless samples of the inputs are not in order. Inputs are numbered by their
   * places. The sweep must read each to its end, and give its result in order.
   */
  public static Optional<DataStream<Block>> walk(
      StreamExecutionEnvironment env, Sorting sorting, List<SortedInput> inputs) {
    String name = sorting.name() + " in order";
    List<Cut> cuts = Cut.of(inputs, Math.max(1, env.getParallelism()));
    return cuts.isEmpty()
        ? Optional.empty()
        : Optional.of(
            ManagedMemory.declare(
                Scan.ranges(env, name, cuts.size())
                    .transform(name, Block.TYPE, new Walking(inputs, cuts, sorting))
                    .setParallelism(cuts.size())));
  }

  private static final class Walking extends AbstractStreamOperator<Block>
      implements OneInputStreamOperator<Long, Block> {
    private static final long serialVersionUID = 1L;

    private final List<SortedInput> inputs;
    private final List<Cut> cuts;
    private final Sorting sorting;

    private transient Tallies tallies;

    Walking(List<SortedInput> inputs, List<Cut> cuts, Sorting sorting) {
      this.inputs = inputs;
      this.cuts = cuts;
      this.sorting = sorting;
    }

    @Override
    public void open() {
      tallies = new Tallies(getRuntimeContext());
    }

    @Override
    public void processElement(StreamRecord<Long> record) throws Exception {
      int range = record.getValue().intValue();
      Cut end = range + 1 < cuts.size() ? cuts.get(range + 1) : null;
      List<RangeRows> rows =
          inputs.stream()
              .map(input -> new RangeRows(input, cuts.get(range), end, tallies))
              .toList();
      BlockSequencer order = new BlockSequencer();
      BlockOutput blocks =
          new BlockOutput(
              sorting.result(), block -> output.collect(new StreamRecord<>(order.next(block))));
      try (TaskMemory workspace = TaskMemory.of(this)) {
        sorting.sweep().run(List.copyOf(rows), new Sweep.Task(blocks, tallies, workspace));
        blocks.flush();
      } finally {
        IOUtils.closeAllQuietly(rows);
      }
    }
  }
}

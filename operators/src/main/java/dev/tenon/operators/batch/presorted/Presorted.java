package dev.tenon.operators.batch.presorted;

import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.BlockSequencer;
import dev.tenon.operators.batch.KeyedRows;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.operators.batch.TaskMemory;
import dev.tenon.operators.rows.Tallies;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.InstantiationUtil;

/** Has each task read one range of keys from all inputs, and hand them to a walk. */
public final class Presorted {
  private Presorted() {}

  /**
   * What one task does with its range. It reads every input to its end, and its result is in order.
   */
  public interface Walk extends Serializable {
    void run(List<KeyedRows> inputs, Sweep.Task task) throws IOException;
  }

  /**
   * The walks' blocks, unless samples of the inputs are not in order. Inputs are numbered by their
   * places.
   */
  public static Optional<DataStream<Block>> walk(
      StreamExecutionEnvironment env, String name, List<SortedInput> inputs, Walk walk) {
    List<Cut> cuts = Cut.of(inputs, Math.max(1, env.getParallelism()));
    return cuts.isEmpty()
        ? Optional.empty()
        : Optional.of(
            TaskMemory.withMemory(
                Scan.ranges(env, name, cuts.size())
                    .transform(name, Block.TYPE, new Walking(inputs, cuts, walk))
                    .setParallelism(cuts.size())));
  }

  private static final class Walking extends AbstractStreamOperator<Block>
      implements OneInputStreamOperator<Long, Block> {
    private static final long serialVersionUID = 1L;

    private final List<SortedInput> inputs;
    private final List<Cut> cuts;
    private final Walk walk;

    private transient Tallies tallies;
    private transient List<RowKey> counting;

    Walking(List<SortedInput> inputs, List<Cut> cuts, Walk walk) {
      this.inputs = inputs;
      this.cuts = cuts;
      this.walk = walk;
    }

    @Override
    public void open() throws IOException, ClassNotFoundException {
      tallies = new Tallies(getRuntimeContext());
      counting =
          InstantiationUtil.clone(
              new ArrayList<>(inputs.stream().map(SortedInput::key).toList()),
              getUserCodeClassloader());
      counting.stream().distinct().forEach(key -> key.open(getRuntimeContext()));
    }

    @Override
    public void processElement(StreamRecord<Long> record) throws Exception {
      int range = record.getValue().intValue();
      Cut end = range + 1 < cuts.size() ? cuts.get(range + 1) : null;
      List<RangeRows> rows =
          inputs.stream()
              .map(
                  input ->
                      new RangeRows(
                          input, counting.get(input.number()), cuts.get(range), end, tallies))
              .toList();
      BlockSequencer order = new BlockSequencer();
      BlockOutput blocks =
          new BlockOutput(block -> output.collect(new StreamRecord<>(order.next(block))));
      try (TaskMemory workspace = TaskMemory.of(this)) {
        walk.run(List.copyOf(rows), new Sweep.Task(blocks, getRuntimeContext(), workspace));
        blocks.flush();
      } finally {
        IOUtils.closeAllQuietly(rows);
      }
    }
  }
}

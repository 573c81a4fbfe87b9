package dev.tenon.jobs.sql.expression;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockSequencer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;

/** Applies each input's {@code where} and {@code select} to its blocks. Rows keep their order. */
public final class TransformBlocks extends RichFlatMapFunction<Block, Block> {
  private static final long serialVersionUID = 1L;

  private final Map<Integer, RowTransform> transforms;
  private transient BlockSequencer order;

  private TransformBlocks(Map<Integer, RowTransform> transforms) {
    this.transforms = new HashMap<>(transforms);
  }

  /**
   * @param transforms by input number; an input without one passes unchanged
   */
  public static BatchInputs apply(BatchInputs source, Map<Integer, RowTransform> transforms) {
    if (transforms.isEmpty()) {
      return source;
    }
    List<BatchInputs.Input> inputs = new ArrayList<>(source.inputs());
    transforms.forEach(
        (i, transform) ->
            inputs.set(
                i,
                new BatchInputs.Input(
                    inputs.get(i).name(), transform.output(), inputs.get(i).size())));
    DataStream<Block> blocks =
        source
            .blocks()
            .flatMap(new TransformBlocks(transforms), Block.TYPE)
            .name("where and select");
    return new BatchInputs(inputs, blocks, source.inOrder());
  }

  @Override
  public void open(OpenContext context) {
    order = new BlockSequencer();
    transforms.values().forEach(RowTransform::open);
  }

  @Override
  public void flatMap(Block block, Collector<Block> out) {
    RowTransform transform = transforms.get(block.input());
    Block result = transform == null ? block : transform.apply(block);
    order.take(block);
    if (result.rowCount() > 0) {
      out.collect(order.next(result));
    }
  }
}

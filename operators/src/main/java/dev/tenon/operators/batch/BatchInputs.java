package dev.tenon.operators.batch;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.TableSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Any number of tables in one stream, so that the job graph does not grow with them. {@link
 * Block#input()} tells them apart, and positions order the rows within each.
 *
 * @param inOrder as for {@link BatchTable}, within each input
 */
public record BatchInputs(List<Input> inputs, DataStream<Block> blocks, boolean inOrder) {
  /**
   * One of the tables.
   *
   * @param name its file name without extensions, or its name in the pipeline
   */
  public record Input(String name, TableSchema schema, BatchTable.Size size)
      implements Serializable {}

  public BatchInputs {
    Limits.checkInputs(inputs.stream().map(input -> input.schema().label()).toList());
  }

  public static BatchInputs of(BatchTable table) {
    return new BatchInputs(
        List.of(new Input(table.name(), table.schema(), table.size())),
        table.blocks(),
        table.inOrder());
  }

  /** Puts groups of inputs one after the other. */
  public static BatchInputs union(List<BatchInputs> groups) {
    List<Input> inputs = new ArrayList<>(groups.get(0).inputs);
    DataStream<Block> blocks = groups.get(0).blocks;
    for (BatchInputs group : groups.subList(1, groups.size())) {
      int first = inputs.size();
      blocks =
          blocks.union(
              group
                  .blocks
                  .map(b -> b.ofInput(first + b.input()), Block.TYPE)
                  .name("number inputs"));
      inputs.addAll(group.inputs);
    }
    return new BatchInputs(inputs, blocks, groups.stream().allMatch(BatchInputs::inOrder));
  }

  public List<String> names() {
    return inputs.stream().map(Input::name).toList();
  }

  public List<TableSchema> schemas() {
    return inputs.stream().map(Input::schema).toList();
  }

  /** The size of all inputs together. */
  public BatchTable.Size size() {
    return inputs.stream()
        .map(Input::size)
        .reduce(new BatchTable.Size(0, 0), BatchTable.Size::plus);
  }

  /** The only input, as a table. */
  public BatchTable single(String name) {
    if (inputs.size() != 1) {
      throw new IllegalStateException(name + " has " + inputs.size() + " inputs");
    }
    return new BatchTable(name, inputs.get(0).schema(), blocks, inOrder, inputs.get(0).size());
  }
}

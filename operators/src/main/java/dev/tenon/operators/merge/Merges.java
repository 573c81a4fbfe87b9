package dev.tenon.operators.merge;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.presorted.Presorted;
import dev.tenon.operators.batch.presorted.SortedInput;
import dev.tenon.operators.batch.sort.Sorting;
import dev.tenon.schemas.layout.MergeLayout;
import dev.tenon.schemas.spec.Merge;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Joins many tables on a key that is unique in each, as a chain of {@code FULL JOIN ... USING} or
 * {@code JOIN ... USING} would. The result is in key order, nulls last. The job has the same few
 * operators for any number of inputs.
 */
public final class Merges {
  private Merges() {}

  /** Joins the smallest first. A repeated key fails the job, even one that would be dropped. */
  public static BatchTable merge(String name, BatchInputs inputs, Merge spec) {
    return merge(name, inputs, spec, MergeTree.smallestFirst(inputs.inputs(), spec.how()));
  }

  /** Joins in the order of a given tree, which must be one of these inputs. */
  public static BatchTable merge(String name, BatchInputs inputs, Merge spec, MergeTree tree) {
    MergeLayout layout = MergeLayout.of(name, inputs.names(), inputs.schemas(), spec);
    DataStream<Block> blocks =
        sorting(name, layout, tree, spec)
            .byRange(inputs, new MergeKey(layout.inputs(), layout.encoders(), spec.how()));
    return result(name, layout, blocks, inputs.inputs(), tree);
  }

  /** The merge of scans without a shuffle or a sort, if they look to be in key order. */
  static Optional<BatchTable> inOrder(
      StreamExecutionEnvironment env, String name, List<Scan> scans, Merge spec) {
    List<BatchInputs.Input> inputs = scans.stream().map(Scan::input).toList();
    MergeLayout layout =
        MergeLayout.of(
            name,
            inputs.stream().map(BatchInputs.Input::name).toList(),
            inputs.stream().map(BatchInputs.Input::schema).toList(),
            spec);
    MergeKey keys = new MergeKey(layout.inputs(), layout.encoders(), spec.how());
    MergeTree tree = MergeTree.smallestFirst(inputs, spec.how());
    List<SortedInput> sorted =
        IntStream.range(0, scans.size())
            .mapToObj(i -> new SortedInput(i, scans.get(i), keys))
            .toList();
    return Presorted.walk(env, sorting(name, layout, tree, spec), sorted)
        .map(blocks -> result(name, layout, blocks, inputs, tree));
  }

  private static Sorting sorting(String name, MergeLayout layout, MergeTree tree, Merge spec) {
    return new Sorting(name + ": merge", layout.schema(), new MergeSweep(layout, tree, spec.how()));
  }

  private static BatchTable result(
      String name,
      MergeLayout layout,
      DataStream<Block> blocks,
      List<BatchInputs.Input> inputs,
      MergeTree tree) {
    BatchTable.Size all =
        inputs.stream()
            .map(BatchInputs.Input::size)
            .reduce(new BatchTable.Size(0, 0), BatchTable.Size::plus);
    return new BatchTable(
        name,
        layout.schema(),
        blocks,
        true,
        new BatchTable.Size(Math.min(tree.estimatedRows(), all.rows()), all.bytes()));
  }
}

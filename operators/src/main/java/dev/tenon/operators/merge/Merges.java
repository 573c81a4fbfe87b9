package dev.tenon.operators.merge;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.batch.Shuffle;
import dev.tenon.operators.batch.Sorting;
import dev.tenon.schemas.layout.MergeLayout;
import dev.tenon.schemas.spec.Merge;
import org.apache.flink.streaming.api.datastream.DataStream;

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
    MergeKey keys = new MergeKey(layout.encoders(), spec.how());
    DataStream<RowBlock> blocks =
        Sorting.sweep(
            name + ": merge",
            Shuffle.byRange(name, inputs, keys, MergeKey.INPUT_BYTES),
            new MergeSweep(layout, keys, tree, spec.how()));
    BatchTable.Size all = inputs.size();
    return new BatchTable(
        name,
        layout.schema(),
        blocks,
        true,
        new BatchTable.Size(Math.min(tree.estimatedRows(), all.rows()), all.bytes()));
  }
}

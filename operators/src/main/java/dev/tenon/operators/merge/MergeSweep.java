package dev.tenon.operators.merge;

import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.sort.Sweep;
import dev.tenon.schemas.layout.MergeLayout;
import dev.tenon.schemas.spec.JoinKind;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** One range of a merge, in which the tree reads all inputs side by side. */
record MergeSweep(MergeLayout layout, MergeTree tree, JoinKind how) implements Sweep {
  @Override
  public void run(List<KeyedBatches> inputs, Task task) throws IOException {
    List<PartialResult.Leaf> leaves =
        IntStream.range(0, inputs.size())
            .mapToObj(input -> new PartialResult.Leaf(layout, input, inputs.get(input)))
            .toList();
    PartialResult result = PartialResult.of(tree, how, leaves);
    WideRows rows = new WideRows(layout);
    for (result.advance(); result.head != null; result.advance()) {
      task.output().add(result.head.batch().key(), result.head.index(), rows.build(result));
    }
    // An inner merge ends with its shortest input, but the others are checked all the same.
    for (PartialResult.Leaf leaf : leaves) {
      do {
        leaf.advance();
      } while (leaf.head != null);
    }
  }
}

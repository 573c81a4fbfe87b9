package dev.tenon.operators.merge;

import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.KeyedRows;
import dev.tenon.operators.batch.Spool;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.operators.batch.TaskMemory;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.layout.MergeLayout;
import dev.tenon.schemas.spec.JoinKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * One task's range of a merge. The sorted rows come input by input; they are checked and set aside
 * as one run for each, and the tree then reads all runs side by side.
 */
record MergeSweep(MergeLayout layout, MergeKey keys, MergeTree tree, JoinKind how)
    implements Sweep {
  /** What the blocks of all runs may take of the heap, and the bounds for one. */
  private static final int READING_BYTES = 16 << 20;

  private static final int SMALLEST_BLOCK = 1 << 10;
  private static final int LARGEST_BLOCK = 64 << 10;

  @Override
  public void run(KeyedRows sorted, Task task) throws IOException {
    merge(runs(sorted, task.workspace()).stream().map(Spool::rows).toList(), task);
  }

  /** For inputs that are each in order already, and so need not be set aside. */
  void walk(List<KeyedRows> inputs, Task task) throws IOException {
    List<KeyedRows> checked =
        IntStream.range(0, inputs.size())
            .mapToObj(input -> unique(input, inputs.get(input)))
            .toList();
    merge(checked, task);
    for (KeyedRows rest : checked) {
      while (rest.next() != null) {
        // An inner merge ends with its shortest input, but the others are checked all the same.
      }
    }
  }

  private KeyedRows unique(int input, KeyedRows rows) {
    KeyedRow previous = new KeyedRow();
    return () -> {
      KeyedRow row = rows.next();
      if (row != null) {
        requireNew(input, row, previous);
      }
      return row;
    };
  }

  private void merge(List<KeyedRows> inputs, Task task) throws IOException {
    PartialResult result = PartialResult.of(tree, how, inputs);
    WideRows rows = new WideRows(layout);
    for (result.advance(); result.head != null; result.advance()) {
      KeyedRow key = result.head;
      task.output()
          .add(
              key.bytes(),
              key.keyOffset() + MergeKey.INPUT_BYTES,
              key.keyLength() - MergeKey.INPUT_BYTES,
              rows.build(result));
    }
  }

  private List<Spool> runs(KeyedRows sorted, TaskMemory workspace) throws IOException {
    int inputs = layout.inputs().size();
    int blockBytes = Math.max(SMALLEST_BLOCK, Math.min(LARGEST_BLOCK, READING_BYTES / inputs));
    List<Spool> runs = new ArrayList<>();
    KeyedRow previous = new KeyedRow();
    KeyedRow row = sorted.next();
    for (int input = 0; input < inputs; input++) {
      Spool run = workspace.spool(blockBytes);
      for (; row != null && MergeKey.input(row) == input; row = sorted.next()) {
        requireNew(input, row, previous);
        run.add(row);
      }
      run.finish();
      runs.add(run);
    }
    return runs;
  }

  private void requireNew(int input, KeyedRow row, KeyedRow previous) {
    if (row.hasKeyOf(previous)) {
      throw repeated(input, row);
    }
    previous.copyFrom(row);
  }

  private UserException repeated(int input, KeyedRow row) {
    TableSchema table = layout.inputs().get(input);
    return new UserException(
            "cannot merge %s: the key %s occurs more than once in it"
                .formatted(
                    table.label(), keys.describe(input, row.row(new BinaryRowData(table.width())))))
        .hint("remove the repeats, merge on more columns, or use join, which allows them");
  }
}

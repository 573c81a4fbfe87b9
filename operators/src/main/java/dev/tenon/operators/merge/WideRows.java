package dev.tenon.operators.merge;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.rows.FieldCopier;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.MergeLayout;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Builds a merge's result rows from the inputs that are at one key. */
final class WideRows implements Consumer<PartialResult.Leaf> {
  private final RowWriter writer;
  private final FieldCopier[] keys;
  private final FieldCopier[] values;
  private final BinaryRowData[] fields;
  private int firstInput;

  WideRows(MergeLayout layout) {
    List<TableSchema> inputs = layout.inputs();
    writer = new RowWriter(layout.schema());
    keys = new FieldCopier[inputs.size()];
    values = new FieldCopier[inputs.size()];
    fields = new BinaryRowData[inputs.size()];
    for (int i = 0; i < inputs.size(); i++) {
      keys[i] =
          new FieldCopier(inputs.get(i), layout.keys().get(i), layout.schema(), layout.zone());
      values[i] =
          new FieldCopier(inputs.get(i), layout.values().get(i), layout.schema(), layout.zone());
    }
  }

  /** The row for the current key, which is spelt as in the first input that has it. */
  BinaryRowData build(PartialResult result) {
    writer.start();
    firstInput = Integer.MAX_VALUE;
    result.collect(this);
    keys[firstInput].copy(fields[firstInput], writer);
    return writer.finish();
  }

  @Override
  public void accept(PartialResult.Leaf leaf) {
    fields[leaf.input] = requireNonNull(leaf.head).row();
    values[leaf.input].copy(fields[leaf.input], writer);
    firstInput = Math.min(firstInput, leaf.input);
  }
}

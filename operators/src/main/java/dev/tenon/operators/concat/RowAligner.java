package dev.tenon.operators.concat;

import dev.tenon.operators.batch.block.BatchAligner;
import dev.tenon.operators.rows.FieldCopier;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.ColumnPlacement;
import dev.tenon.schemas.layout.ConcatLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Gives one input's rows the columns of a concatenation. */
public final class RowAligner {
  private final FieldCopier copier;
  private final List<Fill> fills = new ArrayList<>();

  private final @Nullable BatchAligner batches;

  private record Fill(int column, Object value) {}

  public RowAligner(ConcatLayout layout, int input, String inputName) {
    ColumnPlacement placement = layout.placements().get(input);
    copier =
        new FieldCopier(
            layout.inputs().get(input), placement, layout.schema(), layout.spec().zone());
    Set<Integer> present = new HashSet<>(placement.to());
    for (int column = 0; column < layout.dataWidth(); column++) {
      Object value = present.contains(column) ? null : layout.backfill(column);
      if (value != null) {
        fills.add(new Fill(column, value));
      }
    }
    if (layout.spec().sourceColumn() != null) {
      fills.add(new Fill(layout.dataWidth(), StringData.fromString(inputName)));
    }
    batches = copier.converts() ? null : ofBatches(layout.schema(), placement, fills);
  }

  private static BatchAligner ofBatches(
      TableSchema result, ColumnPlacement placement, List<Fill> fills) {
    int[] from = new int[result.width()];
    Arrays.fill(from, -1);
    for (int i = 0; i < placement.to().size(); i++) {
      from[placement.to().get(i)] = placement.from().get(i);
    }
    RowWriter rest = new RowWriter(result);
    rest.start();
    fills.forEach(fill -> rest.set(fill.column, fill.value));
    return new BatchAligner(result, from, rest.toBytes());
  }

  /** The same for batches; null if values have to be widened, which is done row by row. */
  @Nullable BatchAligner batches() {
    return batches;
  }

  /** The aligned row, which is valid until the writer starts another. */
  public BinaryRowData align(BinaryRowData row, RowWriter writer) {
    writer.start();
    copier.copy(row, writer);
    for (Fill fill : fills) {
      writer.set(fill.column, fill.value);
    }
    return writer.finish();
  }
}

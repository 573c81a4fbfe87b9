package dev.tenon.operators.concat;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.rows.FieldCopier;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.layout.ConcatLayout;
import dev.tenon.schemas.layout.Placement;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Gives each input's rows the result's columns, and positions after those of earlier inputs. */
final class AligningFunction extends RichFlatMapFunction<RowBlock, RowBlock> {
  private static final long serialVersionUID = 1L;

  private final ConcatLayout layout;
  private final List<String> names;
  private transient @Nullable Aligner latest;
  private transient @Nullable RowWriter writer;

  AligningFunction(ConcatLayout layout, List<String> names) {
    this.layout = layout;
    this.names = names;
  }

  @Override
  public void open(OpenContext context) {
    writer = new RowWriter(layout.schema());
  }

  @Override
  public void flatMap(RowBlock block, Collector<RowBlock> out) {
    // Only one input's is kept: there may be thousands, and blocks mostly come input by input.
    if (latest == null || latest.input != block.input()) {
      latest = new Aligner(block.input());
    }
    BlockOutput output = new BlockOutput(out::collect);
    KeyBuffer position = new KeyBuffer();
    for (RowBlock.Cursor rows = block.cursor(layout.inputs().get(block.input()).width());
        rows.next(); ) {
      position.clear();
      position.putShortest(block.input());
      rows.appendPosition(position);
      output.add(position, latest.align(rows.row(), requireNonNull(writer)));
    }
    output.flush();
  }

  private record Fill(int column, Object value) {}

  private final class Aligner {
    private final int input;
    private final FieldCopier copier;
    private final List<Fill> fills = new ArrayList<>();

    Aligner(int input) {
      this.input = input;
      Placement placement = layout.placements().get(input);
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
        fills.add(new Fill(layout.dataWidth(), StringData.fromString(names.get(input))));
      }
    }

    BinaryRowData align(BinaryRowData row, RowWriter target) {
      target.start();
      copier.copy(row, target);
      for (Fill fill : fills) {
        target.set(fill.column, fill.value);
      }
      return target.finish();
    }
  }
}

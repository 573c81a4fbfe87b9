package dev.tenon.operators.concat;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.layout.ConcatLayout;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Gives each input's rows the result's columns, and positions after those of earlier inputs. */
final class AligningFunction extends RichFlatMapFunction<RowBlock, RowBlock> {
  private static final long serialVersionUID = 1L;

  private final ConcatLayout layout;
  private final List<String> names;
  private transient @Nullable RowAligner latest;
  private transient int latestInput;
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
    if (latest == null || latestInput != block.input()) {
      latestInput = block.input();
      latest = new RowAligner(layout, latestInput, names.get(latestInput));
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
}

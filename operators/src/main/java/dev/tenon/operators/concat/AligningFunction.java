package dev.tenon.operators.concat;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.block.BatchAligner;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.BlockSequencer;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.layout.ConcatLayout;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Gives each input's rows the result's columns, and positions after those of earlier inputs. */
final class AligningFunction extends RichFlatMapFunction<Block, Block> {
  private static final long serialVersionUID = 1L;

  private final ConcatLayout layout;
  private final List<String> names;
  private transient @Nullable RowAligner latest;
  private transient int latestInput;
  private transient @Nullable RowWriter writer;
  private transient BlockSequencer succession;

  AligningFunction(ConcatLayout layout, List<String> names) {
    this.layout = layout;
    this.names = names;
  }

  @Override
  public void open(OpenContext context) {
    writer = new RowWriter(layout.schema());
    succession = new BlockSequencer();
  }

  @Override
  public void flatMap(Block block, Collector<Block> out) {
    // Only one input's is kept: there may be thousands, and blocks mostly come input by input.
    if (latest == null || latestInput != block.input()) {
      latestInput = block.input();
      latest = new RowAligner(layout, latestInput, names.get(latestInput));
      succession.cut();
    }
    succession.take(block);
    Consumer<Block> target = aligned -> out.collect(succession.next(aligned));
    BatchAligner batches = latest.batches();
    if (batches != null) {
      alignColumns(block, batches, target);
    } else {
      alignRows(block, latest, new BlockOutput(layout.schema(), target));
    }
  }

  /** The result may be far wider than the input, and then has fewer rows in a block. */
  private void alignColumns(Block block, BatchAligner aligner, Consumer<Block> target) {
    KeyBuffer prefix = new KeyBuffer();
    prefix.putShortest(block.input());
    Block placed = block.prefixed(prefix.toBytes()).ofInput(0);
    int step = ColumnBatch.rowsFor(layout.schema().width());
    for (int from = 0; from < block.rowCount(); from += step) {
      Block part = placed.slice(from, Math.min(from + step, block.rowCount()));
      target.accept(part.withColumns(aligner.align(part.columns())));
    }
  }

  private void alignRows(Block block, RowAligner aligner, BlockOutput output) {
    KeyBuffer position = new KeyBuffer();
    for (Block.Cursor rows = block.cursor(); rows.next(); ) {
      position.clear();
      position.putShortest(block.input());
      rows.appendPosition(position);
      output.add(position, aligner.align(rows.row(), requireNonNull(writer)));
    }
    output.flush();
  }
}

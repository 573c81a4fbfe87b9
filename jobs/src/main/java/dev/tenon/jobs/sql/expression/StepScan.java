package dev.tenon.jobs.sql.expression;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.BlockSequencer;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.operators.rows.Tally;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A scan as it reaches a step.
 *
 * @param transform its table's {@code where} and {@code select}, which must give the same rows
 *     every time
 * @param arrivesAs the name under which the rows are counted as reaching a join, if they do
 */
public record StepScan(Scan source, @Nullable RowTransform transform, @Nullable String arrivesAs)
    implements Scan {
  @Override
  public BatchInputs.Input input() {
    BatchInputs.Input read = source.input();
    return transform == null
        ? read
        : new BatchInputs.Input(read.name(), transform.output(), read.size());
  }

  @Override
  public int pieceCount() {
    return source.pieceCount();
  }

  @Override
  public Scan.Reader open(int piece) throws IOException {
    if (transform != null) {
      transform.open();
    }
    Scan.Reader blocks = source.open(piece);
    return new Scan.Reader() {
      private final BlockSequencer order = new BlockSequencer();
      private long rows;

      @Override
      public @Nullable Block next() throws IOException {
        for (Block read; (read = blocks.next()) != null; ) {
          BlockOutput.checkCancelled();
          Block block = transform == null ? read : transform.apply(read);
          order.take(read);
          if (block.rowCount() > 0) {
            rows += block.rowCount();
            return order.next(block);
          }
        }
        return null;
      }

      @Override
      public void count(Tallies tallies) {
        blocks.count(tallies);
        if (arrivesAs != null) {
          tallies.add(arrivesAs, Tally.What.ROWS_OUT, rows);
        }
      }

      @Override
      public void close() throws IOException {
        blocks.close();
      }
    };
  }
}

package dev.tenon.jobs.file.read;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.operators.rows.Tally;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One input's pieces, for a step that reads them itself.
 *
 * @param countAs the name under which its rows are counted as read
 */
public record PieceScan(BatchInputs.Input input, List<ScanPiece> pieces, String countAs)
    implements Scan {
  @Override
  public int pieceCount() {
    return pieces.size();
  }

  @Override
  public Scan.Reader open(int piece) {
    PieceReader reader = new PieceReader(pieces.get(piece), new PieceSplit(piece, 0));
    return new Scan.Reader() {
      private long rows;

      @Override
      public @Nullable Block next() {
        while (!reader.isFinished()) {
          Block block = reader.next();
          if (block.rowCount() > 0) {
            rows += block.rowCount();
            return block;
          }
        }
        return null;
      }

      @Override
      public void count(Tallies tallies) {
        tallies.add(countAs, Tally.What.ROWS_IN, rows);
        tallies.add(countAs, Tally.What.SKIPPED, reader.skipped());
        tallies.add(countAs, Tally.What.PADDED, reader.padded());
      }

      @Override
      public void close() throws IOException {
        reader.close();
      }
    };
  }
}

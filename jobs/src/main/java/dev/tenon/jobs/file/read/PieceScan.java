package dev.tenon.jobs.file.read;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One input's pieces, for a step that reads them itself.
 *
 * @param countAs the name under which its rows are counted as read
 * @param arrivesAs the name under which they are counted as reaching the step
 */
public record PieceScan(
    TableSchema schema,
    BatchTable.Size size,
    List<ScanPiece> pieces,
    String countAs,
    String arrivesAs)
    implements Scan {
  @Override
  public int pieceCount() {
    return pieces.size();
  }

  @Override
  public Scan.Reader open(int piece) {
    PieceReader reader =
        new PieceReader(pieces.get(piece), new PieceSplit(piece, 0), new RowBlock.Builder());
    return new Scan.Reader() {
      private long rows;

      @Override
      public @Nullable RowBlock next() {
        while (!reader.isFinished()) {
          RowBlock block = reader.next();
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
        tallies.add(arrivesAs, Tally.What.ROWS_OUT, rows);
      }

      @Override
      public void close() throws IOException {
        reader.close();
      }
    };
  }
}

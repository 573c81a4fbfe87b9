package dev.tenon.operators.equi;

import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.ExternalSorter;
import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.KeyedRows;
import dev.tenon.operators.batch.TaskMemory;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Keeps the promise of results in order when a side that seemed small was not. The results are
 * sorted, and cut into blocks where the streamed blocks began.
 */
final class SortedBlockCutter {
  private static final BinaryRowData NO_FIELDS = Rows.wrap(new byte[0], 0);

  private final ExternalSorter results;
  private final ExternalSorter starts;
  private final KeyedBlock.Builder packed = new KeyedBlock.Builder();
  private final KeyBuffer noKey = new KeyBuffer();
  private final int width;

  SortedBlockCutter(TaskMemory workspace, int width) {
    this.results = ExternalSorter.onDisk(workspace);
    this.starts = ExternalSorter.onDisk(workspace);
    this.width = width;
  }

  /** Notes how the position of a stretch's first result starts, if it has one. */
  void begin(KeyBuffer position) throws IOException {
    packed.add(noKey, position, NO_FIELDS);
    starts.add(packed.take(0));
  }

  void add(Block block) {
    KeyBuffer position = new KeyBuffer();
    for (Block.Cursor rows = block.cursor(); rows.next(); ) {
      position.clear();
      rows.appendPosition(position);
      packed.add(noKey, position, rows.row());
    }
    try {
      results.add(packed.take(0));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void sendTo(BlockOutput output) throws IOException {
    KeyedRows cuts = starts.sorted();
    KeyedRow cut = cuts.next();
    KeyedRows rows = results.sorted();
    BinaryRowData fields = new BinaryRowData(width);
    for (KeyedRow row = rows.next(); row != null; row = rows.next()) {
      for (; cut != null && cut.compareOrder(row) <= 0; cut = cuts.next()) {
        output.flush();
      }
      output.add(row.bytes(), row.positionOffset(), row.positionLength(), row.row(fields));
    }
    output.flush();
  }
}

package dev.tenon.operators.batch.block;

import dev.tenon.operators.rows.ColumnBatch;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;

/** A batch as binary rows, for the rules that read a row at a time. */
public final class PackedRows {
  private final int[] starts;
  private final int[] sizes;
  private final MemorySegment[] memory;
  private final BinaryRowData view;

  public PackedRows(ColumnBatch batch) {
    sizes = Transposition.rowSizes(batch);
    starts = new int[sizes.length];
    int end = 0;
    for (int row = 0; row < sizes.length; row++) {
      starts[row] = end;
      end = Math.addExact(end, sizes[row]);
    }
    byte[] bytes = new byte[end];
    Transposition.writeRows(batch, bytes, starts);
    memory = new MemorySegment[] {MemorySegmentFactory.wrap(bytes)};
    view = new BinaryRowData(batch.vectors().size());
  }

  /** The same object is pointed at each row that is asked for. */
  public BinaryRowData row(int row) {
    view.pointTo(memory, starts[row], sizes[row]);
    return view;
  }
}

package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowWriter;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;

/** One aggregate over rows that come in order and leave in the same order. */
interface SlidingAccumulator {
  void add(BinaryRowData row);

  void remove(BinaryRowData row);

  /** Drops all rows. The owner of a queue empties that. */
  void clear();

  /** Takes what another of the same aggregate {@linkplain #write wrote}. This one must be new. */
  void merge(DataInputView other) throws IOException;

  void write(DataOutputView target) throws IOException;

  /** Sets a field of the result row, or leaves it null. */
  void finish(RowWriter result, int field);
}

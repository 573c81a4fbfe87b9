package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;

/** One aggregate over some rows. Its result never depends on the order of the calls. */
interface Accumulator {
  /**
   * Takes a row.
   *
   * @param order bytes that order the rows by time, then input order
   */
  void add(BinaryRowData row, KeyBuffer order);

  /** Takes all that another accumulator of the same aggregate {@linkplain #write wrote}. */
  void merge(DataInputView other) throws IOException;

  void write(DataOutputView target) throws IOException;

  /** Sets a field of the result row, or leaves it null. */
  void finish(RowWriter result, int field);
}

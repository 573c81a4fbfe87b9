package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowWriter;
import org.apache.flink.table.data.binary.BinaryRowData;

/** One aggregate over rows that come in order and leave in the same order. */
interface Sliding {
  void add(BinaryRowData row);

  void remove(BinaryRowData row);

  /** Sets a field of the result row, or leaves it null. */
  void finish(RowWriter result, int field);
}
